"""Runs the examples in the docs, and checks their links.

Every `sh` and `python` block of the pages named here is run, unless `<!-- not run -->` stands above
it. A `text` block straight after one is what it must print. To write the real output into the
pages, as after a new model, run `pytest tests/test_docs.py --update-docs`.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from scriptid.cli import app
from tests.programs import require, tesseract_models
from tests.runs import ROOT

EXAMPLE = re.compile(
    r"(?<!<!-- not run -->\n)^```(?P<language>sh|python)\n(?P<code>.*?)^```\n"
    r"(?:\n```text\n(?P<output>.*?)^```\n)?",
    re.DOTALL | re.MULTILINE,
)
# A command goes on through quotes and escaped line ends, up to a pipe, a redirection or a comment.
COMMAND = re.compile(r"""^scriptid ((?:'[^']*'|"[^"]*"|\\\n|[^\n|>#])*)""", re.MULTILINE)
INTERPRETERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}

# Starting a cluster is most of a small job's time, so only the tutorial starts real ones.
WITHOUT_CLUSTER = """scriptid() {
    case $1 in
        index|ocr|export|audit|verify) PYTHONPATH=$CHECKOUT python -P -m tests.here "$@";;
        *) command scriptid "$@";;
    esac
}
"""

# Each page whose examples go on from the tutorial, with a file that they write and what it holds
PAGES = {
    "accuracy": ("to-check.csv", "south-asia/tamil.jpg"),
    "archives": ("pictures/*tamil*", ""),
    "audit": ("new-text/hindi-reader/0002.txt", "[\u0900-\u097f]{3}"),
    "catalogue": ("with-scripts.xml", '<subfield code="b">Devanagari'),
    "cookbook": ("bulk.jsonl", "hindi-reader"),
    "corrections": ("labels.csv", "urdu.jpg.*Aran"),
    "exports": ("site/collection.json", "https://example.org/iiif/hindi-reader/manifest.json"),
    "failures": ("scans-index/runs/*", "broken.jpg"),
    "hard-pages": ("scans-index/ocr.json", "min-confidence"),
    "index": ("handwritten.csv", "europe/letter.jpg"),
    "methods": ("gabor-model/model.json", "gabor"),
    "ocr": ("our-routes.toml", "tesseract"),
    "report": ("report.html", "The sample archive"),
    "reruns": ("screened-index/runs/*", '"pages_screened": [1-9]'),
    "routing": ("work-lists/tesseract-Greek.jsonl", "europe/greek.webp"),
    "search": ("hits.csv", "hindi-reader"),
    "teaching": ("our-model/model.json", "Ethi"),
}


def run_example(example, folder, prelude=WITHOUT_CLUSTER):
    """Return what it prints. It must succeed, and a query in it must find something.

    The `prelude` is run before a shell example.
    """
    code = prelude + example["code"] if example["language"] == "sh" else example["code"]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [*INTERPRETERS[example["language"]], code],
        cwd=folder,
        env=os.environ | {"PATH": path, "LC_ALL": "C.UTF-8", "CHECKOUT": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, example["code"] + done.stderr
    assert "Nothing matches" not in done.stderr, example["code"]
    return done.stdout


def words_and_numbers(text):
    return [
        float(token) if token[0] in "0123456789" else token
        for token in re.findall(r"[0-9]+(?:\.[0-9]+)?|[^\s0-9]+", text)
    ]


def roughly(text):
    """Return its words and numbers, allowing for a processor that rounds a little differently."""
    return [
        pytest.approx(token, rel=0.02, abs=0.02) if isinstance(token, float) else token
        for token in words_and_numbers(text)
    ]


def run_page(name, folder, update, prelude=WITHOUT_CLUSTER):
    """Run a page's examples in order, and compare their output with the page or write it there."""
    page = ROOT / "docs" / f"{name}.md"

    def with_real_output(example):
        printed = run_example(example, folder, prelude)
        if example["output"] is None:
            return example[0]
        assert printed, example["code"]
        if not update:
            shown = roughly(example["output"])
            assert words_and_numbers(printed) == shown, f"{page.name} should show:\n{printed}"
        before_output = example.string[example.start() : example.start("output")]
        return f"{before_output}{printed}```\n"

    text, examples_run = EXAMPLE.subn(with_real_output, page.read_text("utf-8"))
    assert examples_run
    if update:
        page.write_text(text, "utf-8")


@pytest.fixture(scope="module")
def update(pytestconfig):
    return pytestconfig.getoption("--update-docs")


@pytest.fixture(scope="module")
def finished_tutorial(tmp_path_factory, update):
    """The folder in which the tutorial was run, and a copy of how it left that folder."""
    has_models = {"Ethiopic", "Devanagari", "san"} <= tesseract_models()
    require(has_models, "Tesseract's models are not installed: Debian has tesseract-ocr-all")
    folder = tmp_path_factory.mktemp("docs") / "tutorial"
    shutil.copytree(ROOT / "samples/archive", folder / "scans")
    run_page("tutorial", folder, update, prelude="")
    return folder, shutil.copytree(folder, folder.with_name("copy"))


@pytest.fixture
def folder(finished_tutorial):
    """The folder as the tutorial left it. Its path stays, since an index knows its archive's."""
    folder, copy = finished_tutorial
    shutil.rmtree(folder)
    return shutil.copytree(copy, folder)


def test_the_tutorial_leaves_a_searchable_archive_and_its_report(folder):
    assert "Посейдон" in (folder / "text/europe/russian.pdf/0001.txt").read_text("utf-8")
    assert (folder / "text/japan-and-korea/document.pdf").exists()
    assert not (folder / "text/east-asia/document.pdf").exists()
    assert "Devanagari" in (folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize("name", PAGES)
def test_the_examples_of_a_page_work(name, folder, update):
    run_page(name, folder, update)

    files, content = PAGES[name]
    written = (file.read_text("utf-8", errors="replace") for file in folder.glob(files))
    assert any(re.search(content, text) for text in written)


def commands_in(page):
    """Yield the arguments of each `scriptid` command in a page's shell blocks, run or not."""
    for code in re.findall(r"^```sh\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE):
        for command in COMMAND.findall(code):
            yield shlex.split(command.replace("\\\n", " "))


def test_the_readme_s_commands_find_a_word(folder):
    *commands, last = commands_in(ROOT / "README.md")
    assert last[0] == "serve"
    code = "\n".join(shlex.join(["scriptid", *arguments]) for arguments in commands)
    printed = run_example(
        {"language": "sh", "code": code.replace("samples/archive", "scans")}, folder
    )
    assert "Посейдон" in printed


def test_every_command_in_the_docs_has_only_options_that_exist():
    root = typer.main.get_command(app)
    found = [arguments for page in ROOT.glob("docs/*.md") for arguments in commands_in(page)]
    assert len(found) > 50
    for name, *arguments in found:
        root.commands[name].make_context(name, arguments)


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors_in(page):
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!https?:)(.*?)\)", prose_of(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_in(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
