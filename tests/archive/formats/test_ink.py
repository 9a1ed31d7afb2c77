import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scriptid
from scriptid.archive import read_file
from scriptid.archive.decoding import ink
from scriptid.archive.formats.inkml.traces import open_inkml
from scriptid.archive.formats.unipen.strokes import open_unipen
from tests.archive.builders import Survey, write

# "HELL TILE" in capitals, with y downwards. No letter is the same upside down and mirrored.
LETTERS = {
    "H": [[(0, 0), (0, 90)], [(60, 0), (60, 90)], [(0, 45), (60, 45)]],
    "E": [[(55, 0), (0, 0), (0, 90), (55, 90)], [(0, 45), (45, 45)]],
    "L": [[(0, 0), (0, 90), (55, 90)]],
    "T": [[(0, 0), (60, 0)], [(30, 0), (30, 90)]],
    "I": [[(30, 0), (30, 90)]],
    " ": [],
}
STROKES = [np.add(s, (80 * n, 0)) for n, c in enumerate("HELL TILE") for s in LETTERS[c]]


def traces(point=lambda x, y: f"{x} {y}", attributes="", strokes=STROKES):
    return "".join(
        f"<trace {attributes}>{', '.join(point(*p) for p in stroke)}</trace>" for stroke in strokes
    )


def inkml(body):
    return f'<?xml version="1.0"?>\n<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'


def trace_format(*channels, attributes=""):
    inner = "".join(f"<channel name={channel}/>" for channel in channels)
    return f"<traceFormat {attributes}>{inner}</traceFormat>"


def unipen(head=".COORD X Y", point=lambda x, y: f"{x} {-y}", strokes=STROKES):
    parts = (".PEN_DOWN\n" + "\n".join(point(*p) for p in s) + "\n.PEN_UP\n" for s in strokes)
    return f".VERSION 1.0\n{head}\n{''.join(parts)}"


RESOLUTIONS = (
    '<channelProperties><channelProperty channel="X" name="resolution" value="254" units="1/in"/>'
    '<channelProperty channel="Y" name="resolution" value="300" units="1/cm"/></channelProperties>'
)
CLOCK = itertools.count()
VARIANTS = {
    "no namespace": f"<ink>{traces()}</ink>",
    "prefix": inkml(traces()).replace("<ink xmlns", "<i:ink xmlns:i").replace("/ink>", "/i:ink>"),
    "order": inkml(trace_format('"T"', '"Y"', '"X"') + traces(lambda x, y: f"7 {y} {x}")),
    "upwards": inkml(
        f"""<context>{trace_format('"X"', '"Y" orientation="-ve"')}</context>"""
        + traces(lambda x, y: f"{x}-{y}")
    ),
    "units": inkml(
        trace_format('"X" units="mm"', '"Y" units="cm"') + traces(lambda x, y: f"{x} {y / 10}")
    ),
    "resolution": inkml(
        f"""<definitions><context xml:id="c"><inkSource>{trace_format('"X"', '"Y"')}{RESOLUTIONS}
        </inkSource></context></definitions>"""
        + traces(lambda x, y: f"{x} {3 * y}", 'contextRef="#c"')
    ),
    "group": inkml(
        f"""<definitions>{trace_format('"Y"', '"X"', attributes='xml:id="f"')}
        <context xml:id="a" traceFormatRef="#f"/><context xml:id="b" contextRef="#a"/></definitions>
        <traceGroup contextRef="#b"><traceGroup>{traces(lambda x, y: f"{y} {x}")}</traceGroup>
        </traceGroup>"""
    ),
    "view": inkml(
        f'<definitions><traceGroup xml:id="g">{traces()}</traceGroup><trace>0 0, 9 900</trace>'
        '</definitions><traceView traceDataRef="#g"/><traceView traceDataRef="#g"/>'
    ),
    "pen up": inkml(traces() + '<trace type="penUp">0 0, 900 900</trace>'),
    "hexadecimal": inkml(traces(lambda x, y: f"#{x:X} #{y:X} T")),
    "long comment": inkml(traces()).replace("?>", f"?><!-- a > b {'.' * 3000} -->"),
    "wrapper": f"<note><title>A list</title><ink>{traces()}</ink></note>",
    "transform": inkml(
        """<definitions><canvasTransform xml:id="t"><mapping type="affine">
        <affine>0 1 7, -2 0 0,</affine></mapping></canvasTransform>
        <context xml:id="c" canvasTransformRef="#t"/></definitions>"""
        + traces(lambda x, y: f"{-y / 2} {x}", 'contextRef="#c"')
    ),
    "bound transform": inkml(
        """<context><canvasTransform><mapping type="product"><mapping type="affine">
        <bind source="Y" column="1"/><bind target="Y" column="1"/><affine>-1 90</affine>
        </mapping></mapping></canvasTransform></context>"""
        + traces(lambda x, y: f"{x} {90 - y}")
    ),
    "stray point": inkml(traces()).replace("<trace >0 0, ", "<trace >0 0, 65535 65535, ", 1),
    "stray stroke": inkml(traces() + "<trace>-9000 4000</trace>"),
    "unipen": unipen(),
    "unipen downwards": unipen(point=lambda x, y: f"{x} {y}"),
    "unipen header elsewhere": unipen(".INCLUDE head.doc", lambda x, y: f"{x} {-y} 55"),
    "unipen clock first": unipen(".INCLUDE head.doc", lambda x, y: f"{next(CLOCK)} {x} {-y} 5"),
    "unipen order": unipen(".COORD T Y X", lambda x, y: f"1 {-y} {x}").replace("\n", "\r\n"),
    "unipen units": unipen(
        ".X_POINTS_PER_MM 10\n.Y_POINTS_PER_INCH 508", lambda x, y: f"{x} {-2 * y}"
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_way_to_write_the_strokes_gives_the_same_drawing(variant, tmp_path):
    [(_, drawing)] = read_file(write(tmp_path, {"a.dat": VARIANTS[variant]}) / "a.dat")
    expected = np.concatenate(STROKES) * ink.LINE_HEIGHT / 90 + ink.MARGIN
    assert np.concatenate(drawing.strokes) == pytest.approx(expected)


@given(
    st.lists(st.tuples(st.integers(-99, 99), st.integers(-99, 99), st.integers(0, 2)), min_size=3)
)
def test_differences_give_the_points_that_they_encode(steps):
    points, written, last = np.array(steps)[:, :2], [], 0
    for number, (*_, order) in enumerate(steps):
        order = min(order, number)
        prefix = "!'\""[order] if order != last else " "
        x, y = np.diff(points[: number + 1], order, axis=0)[-1]
        written.append(f"{prefix}{x}{prefix}{y}".replace(" -", "-"))
        last = order
    [decoded] = open_inkml(inkml(f"<trace>{','.join(written)}</trace>").encode()).strokes
    [plain] = open_inkml(inkml(traces(strokes=[points])).encode()).strokes
    assert decoded == pytest.approx(plain)


def test_a_file_is_a_page_with_boxes_in_its_drawing(tmp_path):
    files = {"1.inkml": inkml(traces()), "2.unp": unipen(), "3.inkml": inkml("")}
    assert Survey(write(tmp_path, files)).column("document", "page") == [
        (".", n) for n in (1, 2, 3)
    ]

    *written, empty = scriptid.identify(tmp_path)

    assert empty.script == "Zxxx"
    for page in written:
        assert (page.script, page.rotation, page.height) == ("Latn", 0, 128)
        assert page.regions[0].box == pytest.approx((32, 32, page.width - 64, 64), abs=20)


def test_words_that_were_written_in_one_place_are_set_side_by_side():
    count = len(STROKES)
    segments = "".join(
        f'\n.SEGMENT WORD {n * count}-{(n + 1) * count - 1} OK "x"' for n in range(3)
    )
    drawing = open_unipen(unipen(f".HIERARCHY WORD{segments}", strokes=3 * STROKES).encode())
    words = [np.concatenate(drawing.strokes[n * count :][:count])[:, 0] for n in range(3)]
    assert words[0].max() < words[1].min() and words[1].max() < words[2].min()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (inkml('<traceView traceDataRef="good.inkml#t"/>'), "another file"),
        (".VERSION 1.0\n.INCLUDE good.unp\n", "another file"),
        ('<!DOCTYPE ink [<!ENTITY e SYSTEM "good.inkml">]><ink>&e;</ink>', "entities"),
        (inkml("<trace>1 2, 3</trace>"), "lacks its X or its Y"),
        (inkml("<trace>1 2, 3 1e999</trace>"), "finite"),
        (inkml(trace_format('"F"', '"T"') + traces()), "no X and Y"),
        (inkml(traces())[:-20], "damaged"),
        (unipen() + ".PEN_DOWN\n1 2 3\n", "whole X and Y"),
        (".VERSION 1.0\n.INCLUDE good.unp\n.PEN_DOWN\n1 2 3\n4 5 6 7 8 9\n", ".COORD is in"),
        (inkml(4 * traces()), "too large"),
        (unipen(strokes=4 * STROKES), "too large"),
    ],
)
def test_bad_ink_fails_with_the_cause(text, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(ink, "MOST_POINTS", 100)
    good = {"good.inkml": inkml(traces(attributes='xml:id="t"')), "good.unp": unipen()}
    [(_, error)] = read_file(write(tmp_path, {"bad.inkml": text} | good) / "bad.inkml")
    assert cause in str(error)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_inkml_may_be_in_utf_16(encoding, tmp_path):
    text = "\ufeff" + inkml(traces()).replace("?>", ' encoding="UTF-16"?>')
    (tmp_path / "a.inkml").write_bytes(text.encode(encoding))
    [(_, drawing)] = read_file(tmp_path / "a.inkml")
    assert len(drawing.strokes) == len(STROKES)


def test_writing_that_is_far_from_the_rest_is_no_stray():
    signature = [stroke + (20_000, 0) for stroke in STROKES[:2]]
    drawing = open_inkml(inkml(traces(strokes=4 * STROKES + signature)).encode())
    assert len(drawing.strokes) == 4 * len(STROKES) + 2
