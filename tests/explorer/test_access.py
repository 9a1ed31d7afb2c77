"""Who may see the page, and what it says when it cannot answer."""

import re
import subprocess
import sys

import httpx2
import pytest

from tests.index.built import body, build, scan
from tests.runs import by_source


@pytest.fixture
def index(tmp_path):
    return build(tmp_path / "index", {"secret-book": [scan(body("Deva"))]})


def test_only_the_printed_link_opens_the_page(index):
    command = [sys.executable, "-m", "scriptid", "serve", index, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            link = re.search(r"http\S+", server.stderr.readline())[0]
            with httpx2.Client(base_url=link.partition("?")[0], timeout=120) as client:
                for path in ("", "?token=guess", "documents", "api/queue", "images/0/a/-/0/0/0"):
                    refused = client.get(path)
                    assert (refused.status_code, "secret-book" in refused.text) == (403, False)
                    assert "link that `scriptid serve` printed" in refused.text
                assert client.get(link).status_code == 200
                assert "secret-book" in client.get("documents").text
                assert client.get("", headers={"Host": "other.example"}).status_code == 400
        finally:
            server.kill()


def test_only_its_own_page_may_correct(index, client_of):
    client = client_of(index)
    seen = client.get("/api/page?document=secret-book&page=1").json()
    del client.headers["X-Token"]
    assert client.post("/api/correct", json={"seen": seen, "script": "Thai"}).status_code == 403
    assert [*by_source(index).values()] == ["Deva"]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/page?document=secret-book&page=7", 404, "no page 7"),
        ("/page?document=secret-book&page=x", 400, "page: input should be a valid integer"),
        ("/document?document=gone", 404, "no document"),
        ("/search?script=Klingon", 400, "no script named"),
        ("/search?language=Dwarvish", 400, "no language named"),
        ("/nowhere", 404, "nothing to show"),
        ("/static/..%2Fapp.py", 404, "nothing to show"),
    ],
)
def test_an_error_is_a_page_that_names_the_cause(index, client_of, path, status, cause):
    answer = client_of(index).get(path)
    assert (answer.status_code, answer.headers["content-type"][:9]) == (status, "text/html")
    assert cause in answer.text


def test_an_unexpected_error_is_a_page_too(index, client_of, monkeypatch):
    client = client_of(index)
    monkeypatch.setattr("scriptid.explorer.views.search.screen_of_pages", None)
    answer = client.get("/search")
    assert (answer.status_code, "unexpected TypeError" in answer.text) == (500, True)
