import json
import os
import subprocess
import sys

import psutil
import pytest

import scriptid
from tests.recognition.typeset import ENGLISH, LEFT

HOSTILE = "$(touch hacked); `id` {page} > x"
FILL_PAGE = """
import sys, xml.etree.ElementTree as ET
from PIL import Image
tree = ET.parse(sys.argv[1])
page = tree.find("{*}Page")
assert Image.open(page.get("imageFilename")).width == int(page.get("imageWidth"))
for line in tree.iterfind(".//{*}TextLine"):
    assert line.find("{*}Baseline") is not None
    word = ET.SubElement(line, "Word")
    word.append(line.find("{*}Coords"))
    ET.SubElement(ET.SubElement(word, "TextEquiv", conf="0.75"), "Unicode").text = line.get("id")
tree.write(sys.argv[2])
"""


def route(code, *arguments, more=""):
    command = json.dumps([sys.executable, "-c", code, *arguments])
    return f"{{engine = 'mine', command = {command} {more}}}"


@pytest.fixture
def page(shelf):
    shelf.add("1.png", ENGLISH)
    return shelf


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("print(argv[1][-9:-4])", ["{image}"]),
        ("open(argv[2], 'w').write(argv[1][-9:-4])", ["{image}", "{output}"]),
        ("for name in argv[1:]: print(name[-9:-4])", ["{images}"]),
        (
            "for name in glob(argv[1]): open(name[:-3] + 'txt', 'w').write(name[-9:-4])",
            ["{folder}/*.png"],
        ),
    ],
)
def test_a_program_reads_line_images(page, code, arguments):
    page.read(route(f"from sys import argv; from glob import glob\n{code}", *arguments))
    assert page.lines() == ["00000", "00001", "00002"]
    assert {(row["engine"], row["confidence"]) for row in page.rows()} == {("mine", None)}


def test_handwriting_goes_to_a_program_that_reads_page_xml(page):
    page.update()
    scriptid.correct(page.index, ".", 1, handwritten=True, line=1)
    hands = route(FILL_PAGE, "{page}", "{output}", more=", handwritten = true")
    page.read(f"{hands}, {{engine = 'tesseract', model = 'eng'}}")
    assert page.lines() == [ENGLISH[0], "line0", ENGLISH[2]]
    [word] = (row := page.rows()[1])["words"]
    assert (row["engine"], row["confidence"]) == ("mine", 0.75)
    assert word["x"] == pytest.approx(LEFT, abs=4) and word["width"] > 700


def test_arguments_reach_the_program_as_they_are(page):
    code = "import sys; print(sys.argv[1])"
    page.read(route(code, "{model}", "{image}", more=f", model = '{HOSTILE}'"))
    assert page.lines() == [HOSTILE] * 3


@pytest.mark.parametrize(
    ("code", "arguments", "cause"),
    [
        ("raise SystemExit('no such model')", ["{page}"], "status 1: no such model"),
        ("import os; os.kill(os.getpid(), 9)", ["{page}"], "signal 9"),
        ("print('gave up')", ["{page}", "{output}"], "no output file: gave up"),
        ("print('<html>')", ["{page}"], "did not answer with the PAGE XML"),
        ("print('<PcGts/>')", ["{page}"], "no TextLine"),
        ("print('one')", ["{images}"], "3 line images with 1 lines"),
    ],
)
def test_a_failing_program_costs_its_page_with_the_cause(page, code, arguments, cause):
    [failure] = page.read(route(code, *arguments)).first_failures
    assert cause in failure.error and not page.files()


def test_a_hanging_program_is_ended_and_costs_no_other_page(page, tmp_path):
    page.add("2.png", ENGLISH[:2])
    page.update()
    scriptid.correct(page.index, ".", 1, handwritten=True)
    hang = route(
        "import time; time.sleep(600)",
        "{page}",
        str(tmp_path),
        more=", handwritten = true, timeout = 0.5",
    )
    done = page.read(f"{hang}, {{engine = 'tesseract', model = 'eng'}}")
    assert [(f.page, "not done in 0.5 seconds" in f.error) for f in done.first_failures] == [
        (1, True)
    ]
    assert page.lines("0002.txt") == ENGLISH[:2]
    assert not [
        p for p in psutil.process_iter(["cmdline"]) if str(tmp_path) in (p.info["cmdline"] or ())
    ]


def test_a_program_that_is_not_installed_is_named(page):
    with pytest.raises(scriptid.ScriptidError, match="Install the program no-such-reader"):
        page.read("{engine = 'mine', command = 'no-such-reader {page}'}")


@pytest.mark.parametrize("own_path", [None, "/opt/engine/lib"])
def test_a_program_has_the_user_s_environment_and_not_ours(shelf, own_path):
    shelf.add("1.png", ENGLISH[:1])
    shelf.update()
    script = "echo ${PYTHONPATH:-unset} $OMP_NUM_THREADS ${PYTHONHASHSEED:-unset}"
    (routes := shelf.scans.with_name("routes.toml")).write_text(
        f"routes = [{{engine = 'sh', command = ['sh', '-c', '{script}', '{{image}}']}}]"
    )
    users = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    users |= {"OMP_NUM_THREADS": "3"} | ({"PYTHONPATH": own_path} if own_path else {})
    command = [sys.executable, "-m", "scriptid", "ocr", shelf.index, shelf.out, "--routes", routes]
    command += ["--no-prefect"]
    subprocess.run([*command, "--workers=1", "--no-prefect"], env=users, check=True)
    assert shelf.lines() == [f"{own_path or 'unset'} 3 unset"]
