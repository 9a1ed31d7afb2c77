import threading

import pytest

from scriptid.archive import read
from scriptid.storage import waiting
from tests.archive.builders import Survey, page, write
from tests.archive.conftest import site  # noqa: F401


@pytest.mark.parametrize("name", ["1.png", "1.pdf"])
def test_a_reader_is_known_to_wait_while_its_server_stalls(site, tmp_path, monkeypatch, name):  # noqa: F811
    site.files[f"/{name}"] = page(10, name[2:].upper())
    survey = Survey(write(tmp_path, {"l.txt": f"{site.url}/{name}"}) / "l.txt", rate=1000)
    waits, is_waiting = [], threading.Event()
    monkeypatch.setattr(waiting, "_thread", threading.local())
    waiting.observe(lambda begins: (waits.append(begins), is_waiting.set()), lambda: None)
    site.answer = lambda path: is_waiting.wait(60) and site.files[path]
    [(_, scan)] = read(survey.archive, survey.pages)
    assert scan.pixels(1).mean() == 10 and waits.count(True) == waits.count(False)
