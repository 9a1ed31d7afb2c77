import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.index.corrections.overlay import apply_corrections
from scriptid.index.schema import BOX


def region(level, script, order, y, height=10, parent=0):
    box = dict(zip(BOX, (0, y, 100, height), strict=True))
    parent = None if level == "block" else parent
    own = {"level": level, "script": script, "order": order, "parent": parent}
    return own | box | {"confidence": 0.6, "direction": "ltr"}


PAGE = {"width": 100, "height": 100, "version": "1", "script": "Deva", "confidence": 0.6}
PAGE["scripts"] = [{"script": "Deva", "share": 0.6667}, {"script": "Latn", "share": 0.3333}]
PAGE["regions"] = [
    region("block", "Deva", 0, 0, 30),
    *(region("line", script, n, 10 * n) for n, script in enumerate(["Deva", "Deva", "Latn"])),
    region("word", "Latn", 0, 20, parent=2),
]


def correction(script, box=(None,) * 4):
    seen = {"version": "1", "page_width": 100, "page_height": 100}
    return {"script": script, **dict(zip(BOX, box, strict=True)), **seen}


def scripts(page):
    return [r["script"] for r in page["regions"]], [part["script"] for part in page["scripts"]]


def test_a_box_takes_the_lines_mostly_inside_it_and_their_block_and_page_follow():
    page = apply_corrections(PAGE, [correction("Hebr", (0, 7, 100, 20))])
    assert scripts(page) == (["Hebr", "Deva", "Hebr", "Hebr", "Hebr"], ["Hebr", "Deva"])
    assert (page["script"], page["regions"][2]["direction"]) == ("Hebr", "rtl")


def test_a_box_that_the_model_has_no_line_for_becomes_one():
    page = apply_corrections(PAGE, [correction("Grek", (0, 80, 50, 10))])
    assert page["regions"][-1]["order"] == 3
    assert scripts(page)[1] == ["Deva", "Latn", "Grek"]
    assert (page["script"], page["confidence"]) == ("Deva", 0.6)


def test_no_text_erases():
    line = apply_corrections(PAGE, [correction("Zxxx", (0, 20, 100, 10))])
    assert scripts(line) == (["Deva"] * 3, ["Deva"])
    assert scripts(apply_corrections(PAGE, [correction("Zxxx")])) == ([], [])


BOXES = st.tuples(st.integers(0, 50), st.integers(0, 50), st.integers(1, 100), st.integers(1, 50))
CODES = st.sampled_from(["Deva", "Latn", "Grek", "Zyyy", "Zxxx"])


@given(st.lists(st.builds(correction, CODES, BOXES), max_size=4), st.none() | CODES)
def test_any_corrections_leave_a_consistent_page(boxes, whole):
    page = apply_corrections(PAGE, boxes + [correction(whole)] * bool(whole))
    shares = {part["script"]: part["share"] for part in page["scripts"]}
    assert page["script"] == (whole or next(iter(shares), "Zxxx"))
    assert sum(shares.values()) == pytest.approx(1 if shares else 0, abs=0.001)
    places = [(r["level"], r["order"]) for r in page["regions"]]
    assert len(set(places)) == len(places)
    for found in page["regions"]:
        above = {"word": "line", "line": "block"}.get(found["level"])
        assert found["parent"] is None or (above, found["parent"]) in places
        assert found["level"] != "line" or found["script"] in {*shares, "Zyyy"}
