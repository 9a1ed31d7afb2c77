"""Real library files, where a folder of them lies beside the checkout."""

import json
from pathlib import Path

import pytest

from tests.archive.builders import Survey, needs_djvulibre

FOLDER = Path(__file__).parents[3] / "shared/formats"
SOURCES = FOLDER / "sources.jsonl"
ROWS = map(json.loads, SOURCES.read_text().splitlines()) if SOURCES.exists() else ()
PAGES = {row["file"]: row["pages"] for row in ROWS}


def named(*suffixes):
    return [name for name in PAGES if name.endswith(suffixes)]


@needs_djvulibre
@pytest.mark.parametrize("name", named(".jp2", ".tif", ".jpg", ".png", ".pdf", ".djvu"))
def test_a_real_file_gives_its_pages(name):
    shades = Survey(FOLDER / name).shades()
    assert len(shades) == PAGES[name]
    if name == "password.pdf":
        assert "password" in str(shades[0])
    elif isinstance(shades[0], Exception):
        assert "does not embed its font" in str(shades[0]) and "font" in name
    else:
        assert all(shade > 128 for shade in shades)  # mostly paper


@pytest.mark.parametrize("name", named(".json") + [name for name in PAGES if "mets" in name])
def test_a_real_catalogue_lists_its_pages(name, monkeypatch):
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("listing fetched"))
    monkeypatch.setattr("scriptid.storage.web.validator", lambda url, rate: "")
    assert len(Survey(FOLDER / name).pages) == PAGES[name]
