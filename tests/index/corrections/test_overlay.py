import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.index.corrections.log import SCHEMA
from scriptid.index.corrections.overlay import apply_corrections
from scriptid.index.schema import BOX


def region(level, script, order, y, height=10, parent=0, **more):
    box = dict(zip(BOX, (0, y, 100, height), strict=True))
    parent = None if level == "block" else parent
    own = {"level": level, "script": script, "order": order, "parent": parent, "angle": 0.0}
    return own | box | {"confidence": 0.6, "direction": "ltr", "handwritten": False} | more


PAGE = {"width": 100, "height": 100, "content": "c", "script": "Deva", "confidence": 0.6}
PAGE |= {"rotation": 0, "handwritten": False}
PAGE["scripts"] = [{"script": "Deva", "share": 0.6667}, {"script": "Latn", "share": 0.3333}]
PAGE["regions"] = [
    region("block", "Deva", 0, 0, 30),
    *(region("line", script, n, 10 * n) for n, script in enumerate(["Deva", "Deva", "Latn"])),
    region("word", "Latn", 0, 20, parent=2),
]


def correction(script=None, box=(None,) * 4, **more):
    seen = {"content": "c", "page_width": 100, "page_height": 100, "step": "s", "script": script}
    return dict.fromkeys(SCHEMA.names) | dict(zip(BOX, box, strict=True)) | seen | more


def scripts(page):
    return [r["script"] for r in page["regions"]], [part["script"] for part in page["scripts"]]


def test_a_box_takes_the_lines_mostly_inside_it_and_their_block_and_page_follow():
    page = apply_corrections(PAGE, [correction("Hebr", (0, 7, 100, 20))])
    assert scripts(page) == (["Hebr", "Deva", "Hebr", "Hebr", "Hebr"], ["Hebr", "Deva"])
    assert (page["script"], page["regions"][2]["direction"]) == ("Hebr", "rtl")


def test_a_line_is_corrected_alone_though_skew_makes_its_neighbours_overlap_it():
    lines = [region("line", "Deva", n, 5 * n, 30, None) for n in range(3)]
    words = [region("word", "Deva", n, 5 * n + 10, 5, n) for n in range(3)]
    skewed = PAGE | {"regions": lines + words, "scripts": [{"script": "Deva", "share": 1}]}
    page = apply_corrections(skewed, [correction("Grek", (0, 5, 100, 30), line=1)])
    assert scripts(page)[0] == ["Deva", "Grek", "Deva"] * 2


@pytest.mark.parametrize(("rotation", "box"), [(0, (0, 80, 50, 10)), (270, (80, 40, 10, 50))])
def test_a_box_that_the_model_has_no_line_for_becomes_one_turned_as_its_page(rotation, box):
    page = apply_corrections(PAGE | {"rotation": rotation}, [correction("Jpan", box)])
    added = page["regions"][-1]
    assert (added["order"], added["angle"], added["direction"]) == (3, rotation, "ltr")
    assert scripts(page)[1] == ["Deva", "Latn", "Jpan"]
    assert (page["script"], page["confidence"]) == ("Deva", 0.6)


def test_no_text_erases():
    line = apply_corrections(PAGE, [correction("Zxxx", (0, 20, 100, 10))])
    assert scripts(line) == (["Deva"] * 3, ["Deva"])
    assert scripts(apply_corrections(PAGE, [correction("Zxxx")])) == ([], [])


def test_a_slip_that_is_corrected_again_leaves_the_second_script_alone():
    page = apply_corrections(PAGE, [correction("Latn"), correction("Beng")])
    assert scripts(page)[1] == ["Beng", "Latn"]


@pytest.mark.parametrize("again", ["Beng", "Taml"])
def test_a_corrected_line_outlasts_a_later_correction_of_its_page(again):
    line = correction("Deva", (0, 0, 100, 10), line=0, handwritten=False)
    lines = [region("line", "Deva", n, 10 * n, parent=None) for n in range(3)]
    plain = PAGE | {"regions": lines, "scripts": [{"script": "Deva", "share": 1}]}
    made = [correction("Beng", handwritten=True), line, correction(again, handwritten=True)]
    page = apply_corrections(plain, made)
    assert scripts(page) == (["Deva", again, again], [again, "Deva"])
    assert [each["handwritten"] for each in page["regions"]] == [False, True, True]


def test_handwriting_changes_no_script_and_a_page_follows_most_of_its_lines():
    page = apply_corrections(PAGE, [correction(handwritten=True)])
    assert all(r["handwritten"] for r in [page, *page["regions"]])
    assert (scripts(page), page["confidence"]) == (scripts(PAGE), 0.6)
    for height, expected in ((10, False), (20, True)):
        page = apply_corrections(PAGE, [correction(None, (0, 0, 100, height), handwritten=True)])
        assert page["handwritten"] == page["regions"][0]["handwritten"] == expected


def test_a_page_upside_down_is_read_from_its_other_end():
    regions = [r | {"baseline": [[0, r["y"] + 8], [100, r["y"] + 8]]} for r in PAGE["regions"]]
    page = apply_corrections(PAGE | {"regions": regions}, [correction(rotation=180)])
    first, word = page["regions"][1], page["regions"][-1]
    assert (page["rotation"], {r["angle"] for r in page["regions"]}) == (180, {180})
    assert (first["order"], first["script"], word["parent"]) == (0, "Latn", 0)
    assert first["baseline"] == [[100, 22], [0, 22]]


@pytest.mark.parametrize(("rotation", "first"), [(90, 0), (270, 20)])
def test_what_was_taken_for_columns_becomes_lines(rotation, first):
    columns = [region("line", "Hant", n, 10 * n, parent=None, direction="ttb") for n in range(3)]
    page = apply_corrections(PAGE | {"regions": columns}, [correction(rotation=rotation)])
    assert {r["direction"] for r in page["regions"]} == {"ltr"}
    assert page["regions"][0]["y"] == first


BOXES = st.tuples(st.integers(0, 50), st.integers(0, 50), st.integers(1, 100), st.integers(1, 50))
CODES = st.sampled_from(["Deva", "Latn", "Grek", "Zyyy", "Zxxx"])
CORRECTIONS = st.one_of(
    st.builds(correction, CODES),
    st.builds(correction, CODES, BOXES, line=st.none() | st.integers(0, 3)),
    st.builds(correction, rotation=st.sampled_from([0, 90, 180, 270])),
    st.builds(correction, st.none(), BOXES, handwritten=st.booleans()),
)


@given(st.lists(CORRECTIONS, min_size=1, max_size=5))
def test_any_corrections_leave_a_consistent_page(made):
    page = apply_corrections(PAGE, made)
    shares = {part["script"]: part["share"] for part in page["scripts"]}
    assert page["script"] == next(iter(shares), "Zxxx")
    if made[-1]["x"] is None and made[-1]["script"]:
        assert page["script"] == made[-1]["script"]
    assert sum(shares.values()) == pytest.approx(1 if shares else 0, abs=0.001)
    places = [(r["level"], r["order"]) for r in page["regions"]]
    assert len(set(places)) == len(places)
    for found in page["regions"]:
        above = {"word": "line", "line": "block"}.get(found["level"])
        assert found["parent"] is None or (above, found["parent"]) in places
        assert found["level"] != "line" or found["script"] in {*shares, "Zyyy"}
