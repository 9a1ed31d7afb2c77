"""Hard pages go to a server once, and no trouble of the server's costs any text."""

import base64
import io
import json
import logging
from dataclasses import replace

import pytest
from PIL import Image

import scriptid
from scriptid.errors import ScriptidError
from tests.chat_server import ChatServer, Reply, completion, error
from tests.here import ocr, working_here
from tests.runs import read_table
from tests.scribes import SCRIBES
from tests.servers import free_port

TEXT = "a fair copy"
HEBREW = "שלום עליכם חברים"
KEY = "sk-Secret123"


@pytest.fixture
def server():
    with ChatServer() as made:
        made.replies = [completion(TEXT)]
        yield made


@pytest.fixture
def books(books, monkeypatch):
    """Besides the usual book, it has two pages of print that `press` reads too badly."""
    monkeypatch.setattr("scriptid.recognition.sending.chat.FIRST_PAUSE", 0.01)
    SCRIBES["press"].hard = {books.add(f"hard/{number}.png").name for number in (1, 2)}
    books.update()
    return books


def read(books, url, more="", first="unreadable = true", **options):
    file = books.folder / "routes.toml"
    file.write_text(
        f"routes = [{{{first}, engine = 'openai', url = '{url}', model = 'm' {more}}},"
        "{script = 'Hebr', engine = 'nobody'}, {engine = 'press'}]"
    )
    return ocr(books.index, books.out, routes=file, rate=1000, **options)


def statuses(books, document="hard"):
    return scriptid.query(books.index, document=document)["text_status"].to_pylist()


def test_only_unreadable_pages_are_sent_and_each_only_once(books, server):
    done = read(books, server.url)
    assert (done.pages_sent, done.pages_read, done.pages_unreadable) == (2, 4, 0)
    assert books.words("hard/0001.txt") == TEXT.split()
    assert books.words("book/0001.txt") == [f"press-{books.printed.name}"]
    assert "The script is Latin." in server.prompts[0]
    picture = server.requests[0]["messages"][0]["content"][0]["image_url"]["url"]
    assert Image.open(io.BytesIO(base64.b64decode(picture.partition(",")[2]))).size == (8, 8)

    books.out = books.folder / "other"
    (books.archive / "hard").rename(books.archive / "renamed")
    books.update()
    read(books, server.url, languages="fra")
    assert books.words("renamed/0002.txt") == TEXT.split()
    assert books.read("nobody").pages_unreadable == 0
    assert len(server.requests) == 2


def test_a_route_that_is_added_later_reads_nothing_again_here(books, server):
    assert books.read("nobody").pages_unreadable == 2
    SCRIBES["press"].pages.clear()
    assert read(books, server.url).pages_sent == 2
    assert (statuses(books), SCRIBES["press"].pages) == (["read"] * 2, [])


def test_a_route_may_send_a_script_there_at_once(books, server):
    server.replies = [completion(HEBREW)]
    for _ in range(2):
        read(books, server.url, first="script = 'Hebr'", document="book", languages="yid")
    assert books.words("book/0002.txt") == HEBREW.split()
    assert books.words("book/0003.txt") == [*HEBREW.split(), f"press-{books.mixed.name}"]
    assert len(server.prompts) == 2
    assert all("is Hebrew. The language is Yiddish." in prompt for prompt in server.prompts)
    rows = [row for row in read_table(books.index, "text") if row["engine"] == "openai"]
    assert {row["language"] for row in rows} == {"yid"}


def test_a_route_s_prompt_gets_the_script_and_language(books, server):
    read(books, server.url, ", prompt = 'Copy {script}, {language}, {x}.'", languages="la")
    assert set(server.prompts) == {"Copy Latin, Latin, {x}."}


def test_a_page_that_was_paid_for_outlives_the_driver(books, server, monkeypatch):
    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("scriptid.recognition.sending.allowance.Allowance.note_answered", die)
        read(books, server.url)
    assert len(server.requests) == 1
    read(books, server.url)
    assert (len(server.requests), statuses(books)) == (2, ["read"] * 2)


def test_a_run_sends_no_more_than_its_cap_and_the_next_goes_on(books, server):
    done = read(books, server.url, ", max_pages = 1")
    assert (done.pages_sent, done.pages_unreadable, done.pages_failed) == (1, 1, 0)
    assert "max_pages" in next(iter(done.waiting))
    done = ocr(books.index, books.out)
    assert (done.pages_sent, done.pages_unreadable, done.waiting) == (1, 0, {})


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (completion("and the king said " * 30, "length"), "repeats itself"),
        (completion(TEXT, "length"), "stops short"),
        (completion(""), "stops short"),
        (completion("I'm sorry, I can't transcribe this."), "refusal"),
        (completion(None, refusal="No."), "refusal"),
        (completion("", "content_filter"), "refusal"),
        (completion("совсем другое"), "wrong script"),
    ],
)
def test_a_useless_answer_is_named_and_not_paid_for_again(books, server, reply, problem):
    server.replies = [reply]
    for _ in range(2):
        books.out = books.folder / f"out{_}"
        [(cause, pages)] = read(books, server.url).rejected.items()
        assert problem in cause and pages == 2
    assert (len(server.requests), statuses(books)) == (2, ["unreadable"] * 2)
    assert "hard/0001.txt" not in books.files()

    server.replies = [completion(TEXT)]
    assert read(books, server.url, ", prompt = 'Try harder.'").pages_unreadable == 0


def test_a_page_goes_down_the_unreadable_routes_until_one_reads_it(books, server):
    server.replies = [completion("")]
    SCRIBES["pen"].hard = SCRIBES["press"].hard
    (file := books.folder / "routes.toml").write_text(f"""routes = [
        {{unreadable = true, engine = 'pen'}},
        {{unreadable = true, script = 'Grek', engine = 'press'}},
        {{unreadable = true, engine = 'openai', url = '{server.url}', model = 'm'}},
        {{unreadable = true, engine = 'quill'}},
        {{engine = 'press'}},
    ]""")
    assert ocr(books.index, books.out, routes=file, rate=1000).pages_unreadable == 0
    assert books.words("hard/0001.txt")[0].startswith("quill")
    assert set(SCRIBES["pen"].pages) == set(SCRIBES["quill"].pages) == SCRIBES["press"].hard
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (None, "does not answer"),
        (replace(completion(HEBREW), seconds=3), "no answer in 0.5 seconds"),
        (replace(completion(HEBREW), drip=0.2), "no answer in 0.5 seconds"),
        (error(429, "Slow down", {"Retry-After": "3600"}), "asks to wait 3600 s"),
        (error(429, "No credit", code="insufficient_quota"), "HTTP 429: No credit"),
        (error(500, "Out of memory"), "HTTP 500: Out of memory"),
        (error(404, "No such model"), "HTTP 404: No such model"),
        (Reply(b"", 307, {"Location": "/elsewhere"}), "HTTP 307"),
        (Reply(b"<html>Welcome</html>"), "no chat completion"),
        (Reply(b'{"choices": [{"message": {"content": 5}}]}'), "no chat completion"),
    ],
)
def test_a_server_in_trouble_costs_no_text_and_is_named(books, server, cli, reply, cause):
    books.read("quill", document="book")
    before = books.files()
    server.replies = [reply]
    url = server.url if reply else f"http://127.0.0.1:{free_port()}/v1"
    done = read(books, url, ", timeout = 0.5", first="script = 'Hebr'", document="book")
    assert done.pages_failed == 2 and cause in done.first_failures[0].error
    assert books.files() == before

    server.replies = [completion(HEBREW)]
    assert read(books, server.url, first="script = 'Hebr'", document="book").pages_sent == 2
    assert f"quill-{books.hand.name}" in books.stored_words()


def test_a_dead_server_is_given_up_after_a_few_pages(books, server, cli):
    SCRIBES["press"].hard |= {books.add(f"hard/{number}.png").name for number in range(3, 9)}
    books.update()
    server.replies = [error(401, "Wrong key")]
    done = read(books, server.url)
    assert (len(server.requests), done.pages_failed) == (3, 3)
    with working_here():
        status, printed, _ = cli("ocr", "--no-prefect", books.index, books.out)
    assert status == 3 and "wait for a later run, as m at" in printed and "Wrong key: 5" in printed


def test_a_rate_limit_is_waited_out(books, server):
    server.replies = [error(429, "Slow down", {"Retry-After": "0.3"}), completion(TEXT)]
    assert read(books, server.url).pages_sent == 2
    assert server.times[1] - server.times[0] >= 0.3


def test_parameters_that_a_model_refuses_are_put_otherwise(books, server):
    refusals = [error(400, "Unsupported", param=name) for name in ("max_tokens", "temperature")]
    server.replies = [*refusals, completion(TEXT)]
    assert read(books, server.url).pages_sent == 2
    assert server.requests[2].keys() == {"model", "messages", "max_completion_tokens"}


def test_the_key_is_sent_and_kept_nowhere(books, server, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    with_key = ", api_key_env = 'MY_KEY'"
    assert "MY_KEY" in read(books, server.url, with_key).first_failures[0].error
    assert not server.requests

    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    server.replies = [error(401, f"Incorrect key {KEY}"), completion(TEXT)]
    done = read(books, server.url, with_key)
    assert server.keys == [f"Bearer {KEY}"] * 2
    stored = [file.read_bytes() for file in books.folder.rglob("*") if file.is_file()]
    assert done.pages_failed == 1 and KEY not in repr([done, caplog.text, stored])


@pytest.mark.parametrize(
    ("url", "more", "complaint"),
    [
        ("localhost:8000", "", "needs a url"),
        (f"http://me:{KEY}@localhost/v1", "", "no password"),
        ("http://localhost/v1", f", api_key_env = '{KEY}'", "not the key itself"),
        ("http://localhost/v1", f", api_key = '{KEY}'", "has api_key"),
        ("http://localhost/v1", ", max_pages = -1", "a whole number"),
    ],
)
def test_a_mistake_in_a_server_s_route_is_refused(books, url, more, complaint):
    with pytest.raises(ScriptidError, match=complaint) as refusal:
        read(books, url, more)
    assert KEY not in str(refusal.value) and not books.out.exists()


def test_somebody_else_s_index_sends_no_page_away(books, server, monkeypatch):
    read(books, server.url, ", max_pages = 0")
    monkeypatch.setenv("XDG_CACHE_HOME", str(books.folder / "a stranger's"))
    with pytest.raises(ScriptidError, match="send pages to a server"):
        ocr(books.index, books.folder / "a stranger's out")


def test_a_person_who_marks_the_page_as_handwritten_keeps_its_text(books, server):
    read(books, server.url)
    scriptid.correct(books.index, "hard", 1, handwritten=True)
    read(books, server.url)
    assert (books.words("hard/0001.txt"), len(server.requests)) == (TEXT.split(), 2)


def test_a_dry_run_foretells_and_changes_nothing(books, server, cli):
    def everything():
        files = (file for file in books.folder.rglob("*") if file.is_file())
        return {file: file.read_bytes() for file in files if file.name != "routes.toml"}

    before = everything()
    forecast = read(books, server.url, dry_run=True).forecast
    pages = {name: route.pages for name, route in forecast.routes.items()}
    assert (forecast.pages_to_read, pages) == (4, {"press": 4, "nobody": 2, "openai-m": 0})
    assert everything() == before

    books.read("nobody")
    for more, sent in (("", 2), (", max_pages = 1", 1)):
        assert read(books, server.url, more, dry_run=True).forecast.pages_sent_away == sent
    arguments = "ocr", books.index, books.out, "--dry-run", "--routes"
    assert "away, roughly: 1" in cli(*arguments, books.folder / "routes.toml")[1]
    assert json.loads(cli(*arguments, "default", "--json")[1])["forecast"]["core_hours"] > 0
    assert "CPU time for Tesseract, roughly: 1 second" in cli(*arguments, "default")[1]
    assert not server.requests
