from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scriptid.recognition import gate
from scriptid.recognition.crops.confidence import confidence_of
from scriptid.recognition.crops.crop import Crop, Word, text_of
from scriptid.recognition.crops.misreadings import without_misreadings
from scriptid.recognition.crops.stretches import best_of
from scriptid.recognition.crops.strips import Edges, Strip, cut_strips
from scriptid.recognition.crops.word_spans import with_ordered_spans
from scriptid.recognition.reading import language_id, languages
from scriptid.recognition.reading.assembly import ReadRun
from scriptid.recognition.reading.long_s import LONG_S, has_long_s, with_long_s
from scriptid.recognition.reading.rereading import Rereader
from scriptid.recognition.reading.runs import logical_order
from scriptid.recognition.routes import RouteTable
from scriptid.records import Region
from scriptid.vision.lines import Line
from tests.recognition.typeset import ENGLISH, FRENCH


def level(y, left=20, right=380, height=40):
    return Line(np.array([(left, y), (right, y)], float), height)


def test_a_strip_keeps_its_own_marks_and_drops_its_neighbour_s():
    page = np.full((200, 400), 220, np.uint8)
    for x in range(20, 380, 20):
        page[45:75, x : x + 6] = page[100:130, x : x + 6] = 30
    page[80:85, 50:56] = 30  # a vowel sign under the first line
    page[90:100, 200:206] = 30  # an ascender of the second
    first, second = cut_strips(page, [level(60), level(115)])
    rows = [strip.on_page([0, 0], strip.ink_box(0, 500)[1::2])[:, 1] for strip in (first, second)]
    assert np.allclose(rows, [(45, 85), (90, 130)], atol=1)


@settings(max_examples=40)
@given(*[st.floats(-50, 250)] * 4, st.floats(2, 300))
def test_any_line_can_be_cut_and_mapped_back(x, y, dx, dy, height):
    page = np.random.default_rng(0).integers(0, 256, (120, 200), np.uint8)
    line = Line(np.array([(x, y), (x + dx + 50.5, y + dy)]), height)
    [strip] = cut_strips(page, [line])
    assert strip.column_of(*strip.on_page([40.0], [7.0])[0]) == pytest.approx(40)
    if box := strip.ink_box(0, strip.image.shape[1]):
        assert strip.framed(box).shape[0] >= box[3] - box[1]


@given(st.lists(st.booleans(), max_size=8), st.booleans())
def test_logical_order_is_undone_by_laying_the_runs_out(ways, in_rtl_text):
    ordered = logical_order([*enumerate(ways)], lambda run: run[1], in_rtl_text)
    shown, against = [], []  # in the text's own direction
    for run in [*ordered, None]:
        if run and run[1] != in_rtl_text:
            against.insert(0, run)
        else:
            shown, against = [*shown, *against, *filter(None, [run])], []
    assert (shown[::-1] if in_rtl_text else shown) == [*enumerate(ways)]


@pytest.mark.parametrize("script", ["Latn", "Hebr"])
def test_each_stretch_is_taken_from_the_reading_that_fits_it_better(script):
    def words(*entries):
        sign = -1 if script == "Hebr" else 1
        return [Word(t, 0.5, tuple(sorted((sign * a, sign * b))), fit) for t, a, b, fit in entries]

    first = words(("one", 0, 40, 0.9), ("twothree", 50, 140, 0.5), ("|", 150, 153, 0.5))
    second = words(
        ("onc", 2, 41, 0.8), ("two", 50, 90, 0.9), ("three", 99, 140, 0.9), ("!", 158, 161, 0.9)
    )
    crop = Crop(None, None, Edges(0, 0, 170, 40), script)
    assert text_of(best_of(crop, first, second)) == "one two three !"
    assert best_of(crop, first, []) == first == best_of(crop, [], first)


WORDS = st.lists(st.text(f"fsa{LONG_S}", min_size=1, max_size=5).map(Word), max_size=5)


@given(WORDS, WORDS)
def test_restoring_the_long_s_changes_nothing_but_f(words, other):
    pairs = zip(text_of(words), text_of(with_long_s(words, other)), strict=True)
    assert all(before == after or (before, after) == ("f", LONG_S) for before, after in pairs)


def test_modern_text_is_not_taken_to_have_a_long_s():
    assert not has_long_s(" ".join((ENGLISH + FRENCH) * 20))
    assert has_long_s("the firft perfon muft prefent himfelf for thefe reafons")


def test_a_language_counts_only_for_the_scripts_that_it_is_likely_in():
    assert languages.written_in("Latn", ["san", "eng"]) == ("eng",)
    assert languages.written_in("Latn", ["san"]) == ()
    assert languages.written_in("Aran", ["eng", "kas"]) == ("kas",)


def test_a_language_s_model_is_named_with_its_package():
    find = RouteTable.load(None).find
    route = languages.language_route(find("Hant", False, True), "Hant", "zho")
    assert (route.model, route.package) == (("chi_tra_vert",), "tesseract-ocr-chi-tra-vert")
    fraktur = find("Latf", False, False)
    assert languages.language_route(fraktur, "Latf", "deu").package == "tesseract-ocr-frk"
    assert languages.language_route(fraktur, "Latf", "swe") is None
    assert fraktur.is_stock and not replace(fraktur, model=("Fraktur",)).is_stock


@pytest.mark.parametrize(
    ("name", "script", "model"),
    [
        ("nob", "Latn", "nor"),
        ("nn", "Latn", "nor"),
        ("tgl", "Latn", "fil"),
        ("kur", "Latn", "kmr"),
        ("scr", "Latn", "hrv"),
        ("tat", "Latn", "tat"),
        ("taj", "Cyrl", "tgk"),
        ("pes", "Arab", "fas"),
        ("per", "Aran", "fas"),
        ("cmn", "Hans", "chi_sim"),
        ("ydd", "Hebr", "yid"),
        ("tat", "Cyrl", None),
        ("kas", "Arab", None),
    ],
)
def test_any_code_of_a_language_finds_its_model(name, script, model):
    [language] = languages.written_in(script, [languages.language_named(name)])
    route = languages.language_route(
        RouteTable.load(None).find(script, False, False), script, language
    )
    assert (route and route.model[0]) == model


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        ("Alle mennesker er født frie og med samme menneskeverd", ["nob", "eng"]),
        ("Pub den oll yw genys frank ha kehaval yn dynita ha gwiryow", ["cor", "eng"]),
        (ENGLISH[0], ["eng", "cor"]),
        ("בְּרֵאשִׁית בָּרָא אֱלֹהִים אֵת הַשָּׁמַיִם וְאֵת הָאָרֶץ", ["heb", "yid"]),
        ("יעדער מענטש ווערט געבוירן פריי און גלייך", ["yid", "heb"]),
    ],
)
def test_the_first_of_these_languages_is_found(text, candidates):
    assert language_id.likeliest(text, sorted(candidates)) == candidates[0]


@pytest.mark.parametrize(
    ("script", "read", "right"),
    [
        ("Arab", "المدينةء المجتمع, وعالمية»", "المدينة، المجتمع، وعالمية،"),
        ("Arab", "السماء شيء الجزء «الكتاب» 1,500", "السماء شيء الجزء «الكتاب» 1,500"),
        ("Latf", "I< no<h Glü> zurüc> 3<4 <i>", "Ich noch Glück zurück 3<4 <i>"),
        ("Latn", "a<b", "a<b"),
    ],
)
def test_characters_that_tesseract_lacks_are_restored(script, read, right):
    assert text_of(without_misreadings([*map(Word, read.split())], script)) == right


def crop_of_words(*spans):
    """Each word is a row of letters, with narrow gaps between them."""
    ink = np.zeros((88, 400), np.uint8)
    for start, end in spans:
        ink[30:60, start:end] = (np.arange(end - start) % 12 < 9) | (
            np.arange(end - start)[::-1] < 3
        )
    return Crop.of(None, Strip(None, 255 - 255 * ink, ink), 0, 400, "Latn")


@pytest.mark.parametrize(
    "spans",
    [
        [(40, 100), (116, 200), (214, 260)],
        [(40, 200), (116, 200), (214, 260)],
        [(40, 100), (40, 260), (214, 260)],
        [(52, 90), (120, 190), (240, 260)],
    ],
)
def test_a_word_s_box_fits_its_word(spans):
    true = [(40, 100), (116, 200), (214, 260)]
    words = [
        Word(text, span=span)
        for text, span in zip(["aaaaa", "bbbbbbb", "cccc"], spans, strict=True)
    ]
    assert [word.span for word in with_ordered_spans(words, crop_of_words(*true), False)] == true
    hebrew = [replace(word, text="א" * len(word.text)) for word in reversed(words)]
    assert [word.span for word in with_ordered_spans(hebrew, crop_of_words(*true), True)] == true[
        ::-1
    ]


def test_a_comma_that_touches_its_word_does_not_move_the_later_words():
    true = [(20, 140), (166, 202), (228, 280), (306, 380)]
    spans = [(20, 124), (138, 140), (170, 202), (228, 280), (306, 380)]
    texts = ["aaaaaaaa", ",", "bb", "ccc", "dddd"]
    words = [Word(text, span=span) for text, span in zip(texts, spans, strict=True)]
    assert [word.span for word in with_ordered_spans(words, crop_of_words(*true), False)][
        2:
    ] == true[1:]


def test_a_number_that_starts_a_right_to_left_line_is_read_again_whole():
    """The gap after its narrow first digit was taken for the space."""
    crop = crop_of_words((100, 180), (206, 217), (227, 294))
    recogniser = Mock(read=lambda route, crops: [[Word("1948" if crops[0].width > 80 else "948")]])
    words = [Word("8", span=(227, 294)), Word("قبل", span=(100, 217))]
    rereader = Rereader(recogniser, RouteTable.load(None), "Arab")
    mended = rereader.with_whole_number(ReadRun(crop, words, "ara", "tesseract")).words
    assert mended == [Word("1948", span=(206, 294)), Word("قبل", span=(100, 180))]


def test_a_foreign_phrase_keeps_its_own_direction_in_a_right_to_left_line():
    true = [(330, 390), (150, 200), (214, 250), (264, 316), (90, 136), (20, 76)]
    texts = "אאאאא aaaa 123 bbbb 1234 אאאאא".split()
    words = [Word(text, span=span) for text, span in zip(texts, true, strict=True)]
    assert [word.span for word in with_ordered_spans(words, crop_of_words(*true), True)] == true


def test_one_doubtful_letter_in_each_word_does_not_make_a_line_junk():
    assert confidence_of([Word("compound", 0.2, fit=0.98)]) > gate.FOR_HANDWRITING
    assert confidence_of([Word("junk", 0.2, fit=0.94)]) == 0.2
    assert confidence_of([Word("of", 0.9), Word("kraken", 0.7)]) == 0.75
    assert confidence_of([Word("unjudged")]) is None


def test_furigana_are_left_out_of_a_strip():
    page = np.full((200, 400), 220, np.uint8)
    for x in range(20, 380, 40):
        page[82:118, x : x + 8] = page[82:88, x : x + 30] = 30
    page[64:78, 60:72] = 30
    tops = [cut_strips(page, [level(100)], glossed)[0].ink_box(0, 500)[1] for glossed in ([], [0])]
    assert tops == [8, 26]


def test_furigana_are_left_out_where_the_line_s_box_takes_them_in():
    page = np.full((200, 400), 220, np.uint8)
    for x in range(20, 380, 40):
        page[90:120, x : x + 8] = page[90:96, x : x + 30] = 30
        page[75:87, x : x + 12] = 30
    page[87:90, 20:24] = 30  # one of them touches its kanji
    assert cut_strips(page, [level(100)], [0])[0].ink_box(0, 500).top in (33, 34)


def test_a_line_at_the_page_s_edge_stays_inside_it():
    page = np.full((60, 400), 220, np.uint8)
    page[25:, 20::10] = page[25:, 21::10] = page[25:, 399] = 30
    [strip] = cut_strips(page, [level(42, right=400)])
    line = Region("line", 20, 25, 380, 35, 0, "Latn", 1, False, "ltr", 0, 0)
    polygon = Crop.of(line, strip, 0, 500, "Latn").region((400, 60)).polygon
    assert np.max(polygon, axis=0).tolist() == [399, 59]
