"""The shipped model on rendered pages of each kind that other tools get wrong."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from scriptid.archive.decoding.ink import Drawing
from scriptid.models import load_model
from scriptid.records import overlap
from scriptid.vision.array_scan import ArrayScan
from scriptid.vision.drawing import draw

FOLDER = Path(__file__).with_name("pages")
ROWS = map(json.loads, (FOLDER / "labels.jsonl").read_text("utf-8").splitlines())
TRUTH = {Path(row["file"]).stem: row for row in ROWS}


def pixels(name):
    return np.asarray(Image.open(FOLDER / f"{name}.webp").convert("L"))


@pytest.fixture(scope="module")
def analyse():
    model = load_model()

    def run(page, **options):
        gray = pixels(page) if isinstance(page, str) else np.ascontiguousarray(page)
        return model.analyse(ArrayScan(gray), **options)

    return run


def regions(analysis, level="line"):
    return [region for region in analysis.regions if region.level == level]


def listed(analysis):
    return {share.script for share in analysis.scripts}


def box(line):
    return [line[key] for key in ("x", "y", "width", "height")]


def known_weakness(name, reason):
    return pytest.param(name, marks=pytest.mark.xfail(reason=reason, strict=True))


@pytest.mark.parametrize(
    "name",
    [
        *("latin", "cyrillic", "fraktur", "naskh", "nastaliq", "simplified-clean", "traditional"),
        known_weakness("simplified", "the typeface misleads the classifier as to the form of Han"),
    ],
)
def test_a_script_is_told_from_its_relatives(analyse, name):
    assert listed(analyse(name)) == {TRUTH[name]["script"]}


@pytest.mark.parametrize("name", ["alternating", "one-line"])
def test_each_line_has_its_own_script_and_box_in_order(analyse, name):
    found, truth = analyse(name), TRUTH[name]
    assert [line.script for line in regions(found)] == [line["script"] for line in truth["lines"]]
    assert listed(found) == set(truth["scripts"])
    for line, true in zip(regions(found), truth["lines"], strict=True):
        common = overlap(line.box, box(true))
        assert common > 0.5 * (line.width * line.height + true["width"] * true["height"] - common)


def test_words_of_another_script_show_in_the_page_without_asking_for_words(analyse):
    found = analyse("dictionary")
    assert [share.script for share in found.scripts] == ["Latn", "Grek"]
    assert not regions(found, "word")


def test_greek_words_in_latin_lines_are_found(analyse):
    def greek(text):
        return sum(any("\u0370" <= c <= "\u03ff" for c in word) for word in text.split())

    true = [greek(line["text"]) for line in TRUTH["dictionary"]["lines"]]
    words = regions(analyse("dictionary", words=True), "word")
    found = Counter(word.parent for word in words if word.script == "Grek")
    assert sum(true) >= 5
    assert sum(abs(found[number] - count) for number, count in enumerate(true)) <= 2


@pytest.mark.parametrize("name", ["title", "five-lines", "word"])
def test_little_text_is_enough(analyse, name):
    found = analyse(name)
    assert found.script == TRUTH[name]["script"]
    assert len(regions(found)) == len(TRUTH[name]["lines"])


@pytest.mark.parametrize(
    "name",
    [
        known_weakness("plate-0", "slices of its repeating ornament pass for doubtful writing"),
        *("plate-1", "plate-2", "show-through"),
    ],
)
def test_pictures_and_show_through_are_no_text(analyse, name):
    found = analyse(name)
    assert (found.script, found.regions, found.scripts) == ("Zxxx", (), ())


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2), (33, 47), (1400, 1000)])
@pytest.mark.parametrize("tone", [0, 255])
def test_a_blank_page_of_any_size_is_no_error(analyse, shape, tone):
    assert analyse(np.full(shape, tone, np.uint8)).script == "Zxxx"


def test_show_through_adds_no_lines_to_real_ones(analyse):
    assert [line.script for line in regions(analyse("over-show-through"))] == ["Thai"] * 4


@pytest.mark.parametrize("name", ["latin", "cyrillic", "vertical-japanese", "mongolian"])
@pytest.mark.parametrize("turns", range(4))
def test_script_and_rotation_are_decided_together(analyse, name, turns):
    found = analyse(np.rot90(pixels(name), -turns))
    assert (found.script, found.rotation) == (TRUTH[name]["script"], 90 * turns)


def test_a_turned_page_is_read_in_the_same_order(analyse):
    scripts = [line["script"] for line in TRUTH["one-line"]["lines"]]
    for turns in (1, 2, 3):
        lines = regions(analyse(np.rot90(pixels("one-line"), -turns)))
        assert [line.script for line in lines] == scripts
        assert all(abs(line.angle - 90 * turns) < 2 for line in lines)


@pytest.mark.parametrize(
    ("name", "number"),
    [
        ("latin", -4),
        pytest.param(
            "cyrillic",
            -2,
            marks=pytest.mark.xfail(reason="its lines are seldom turned", strict=True),
        ),
    ],
)
def test_one_line_that_is_upside_down_is_turned_against_its_page(analyse, name, number):
    page = pixels(name).copy()
    x, y, width, height = map(round, box(TRUTH[name]["lines"][number]))
    page[y : y + height, x : x + width] = np.rot90(page[y : y + height, x : x + width], 2)
    found = analyse(page)
    turned = [line for line in regions(found) if abs(line.angle) > 90]
    assert (found.rotation, [line.script for line in turned]) == (0, [TRUTH[name]["script"]])


@pytest.mark.parametrize(("name", "way"), [("vertical-japanese", -1), ("mongolian", 1)])
def test_columns_run_down_and_follow_in_their_scripts_order(analyse, name, way):
    columns = [line for line in regions(analyse(name)) if line.height > 200]
    assert {line.direction for line in columns} == {"ttb"}
    assert (columns[-1].x - columns[0].x) * way > 200


def test_skew_is_measured(analyse):
    found = analyse("skewed")
    assert (found.script, found.rotation) == ("Deva", 0)
    assert np.median([line.angle for line in regions(found)]) == pytest.approx(14, abs=1.5)


def test_an_unknown_script_gets_no_confident_label(analyse):
    found = analyse("unknown")
    assert found.script == "Zzzz" or found.confidence < 0.5


def test_confidence_falls_as_a_page_grows_illegible(analyse):
    page = Image.fromarray(pixels("five-lines"))
    clear, blurred = (analyse(np.asarray(page.reduce(by).resize(page.size))) for by in (1, 7))
    assert clear.confidence > 0.9
    assert blurred.confidence < min(clear.confidence, 0.9)


def test_worn_roman_on_a_negative_is_not_fraktur(analyse):
    assert listed(analyse("microfiche")) == {"Latn"}


def test_a_tibetan_strip_on_a_dark_ground(analyse):
    assert [line.script for line in regions(analyse("tibetan"))] == ["Tibt"] * 4


def test_lines_say_whether_they_are_handwritten(analyse):
    assert np.mean([line.handwritten for line in regions(analyse("handwritten"))]) > 0.9
    assert not any(line.handwritten for line in regions(analyse("one-line")))


def test_strong_evidence_beats_what_is_expected(analyse):
    assert listed(analyse("one-line", expect=("Cyrl",))) == {"Latn", "Hebr"}


def test_regions_nest_and_stay_on_the_page(analyse):
    found = analyse("skewed", words=True)
    rows, columns = pixels("skewed").shape
    for level, above in (("block", None), ("line", "block"), ("word", "line")):
        for number, region in enumerate(regions(found, level)):
            assert region.order == number
            assert overlap(region.box, (0, 0, columns, rows)) == region.width * region.height > 0
            if above:
                parent = regions(found, above)[region.parent]
                hull = (parent.x, parent.y, parent.width, parent.height)
                assert overlap(region.box, hull) > 0.7 * region.width * region.height


def test_the_picture_shows_each_script_in_a_colour(analyse, tmp_path):
    scan = ArrayScan(pixels("alternating"))
    (tmp_path / "page.jpg").write_bytes(draw(scan, analyse("alternating")))
    hue, saturation, _ = np.asarray(Image.open(tmp_path / "page.jpg").convert("HSV")).T
    assert np.count_nonzero(np.bincount(hue[saturation > 120] // 32) > 2000) >= 3


@pytest.mark.parametrize(
    "name", [known_weakness("handwritten", "a font that imitates a hand leaves doubt"), "latin"]
)
def test_a_page_says_how_sure_it_is_of_its_handwriting(analyse, name):
    assert 0.8 < analyse(name).handwritten_confidence < 1


@pytest.mark.parametrize("tone", [120, 245])
def test_a_blank_leaf_is_surely_blank(analyse, tone):
    grain = np.random.default_rng(0).normal(tone, 3, (1400, 1000))
    found = analyse(grain.clip(0, 255).astype(np.uint8))
    assert (found.script, found.confidence >= 0.9) == ("Zxxx", True)


@pytest.mark.parametrize(("top", "script"), [(600, "Latn"), (1920, "Zxxx")])
def test_a_digitiser_s_banner_alone_at_the_foot_of_a_leaf_is_no_text(analyse, top, script):
    x, y, width, height = map(round, box(TRUTH["latin"]["lines"][1]))
    banner = pixels("latin")[y : y + height, x : x + width]
    leaf = np.full((2000, 1400), np.median(banner), np.uint8)
    leaf[top : top + height, 100 : 100 + width] = banner
    assert analyse(leaf).script == script


def test_a_dark_leaf_on_a_white_ground_is_read(analyse):
    leaf = (0.35 * pixels("cyrillic")).astype(np.uint8)
    found = analyse(np.pad(leaf, 100, constant_values=255))
    assert found.script == "Cyrl"
    assert len(regions(found)) >= len(TRUTH["cyrillic"]["lines"]) - 1


def test_pen_strokes_are_upright_handwriting_however_few():
    for strokes in ([[(0, 0), (0, 9)]], [[(0, 0)]], [[(0, 0), (9, 0)], [(4, 0), (4, 9)]]):
        found = load_model().analyse(Drawing([[np.array(s, float) for s in strokes]]))
        assert (found.rotation, found.handwritten_confidence) == (0, 1)
        assert {line.handwritten for line in regions(found)} == {True}


def test_a_faint_page_is_text_and_its_mirror_image_is_show_through(analyse):
    faint = (235 - (255 - pixels("cyrillic").astype(float)) * 0.2).astype(np.uint8)
    assert (analyse(faint).script, analyse(faint[:, ::-1]).script) == ("Cyrl", "Zxxx")


@pytest.mark.xfail(reason="a few lines that are blurred beyond reading count as a picture")
def test_illegible_writing_is_still_writing(analyse):
    page = Image.fromarray(pixels("five-lines"))
    assert analyse(np.asarray(page.reduce(7).resize(page.size))).script != "Zxxx"
