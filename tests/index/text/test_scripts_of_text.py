import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.index.text.comparison import can_be_checked, disagree, scripts_of_text
from scriptid.records import Share


def shares(**parts):
    return [Share(*part) for part in parts.items()]


@pytest.mark.parametrize(
    ("image", "text", "is_wrong"),
    [
        (shares(Deva=1), "भारत एक देश है। 1947", False),
        (shares(Deva=1), "Hkkjr ,d ns'k gS", True),  # in a font that draws Devanagari for ASCII
        (shares(Taml=1), "\ue001\ue002\ue003", True),
        (shares(Taml=1), " .. 12 |", True),
        (shares(Latf=1), "Deutsche Sprache", False),
        (shares(Aran=1), "اردو زبان", False),
        (shares(Hant=1), "中華書局", False),
        (shares(Jpan=1), "日本語の文章", False),
        (shares(Jpan=1), "日本語四文章", True),
        (shares(Kore=1), "大韓民國 헌법", False),
        (shares(Latn=0.85, Grek=0.15), "a note with its Greek lost", False),
        (shares(Latn=0.6, Beng=0.4), "a dictionary with its Bengali lost", True),
        (shares(Latn=1), "the word λόγος means speech", False),
        (shares(Latn=0.85, Grek=0.15), "τηε ωηολε παγε γρεεκ", True),
    ],
)
def test_text_disagrees_when_it_lacks_much_of_the_page(image, text, is_wrong):
    assert disagree(image, scripts_of_text(text)) == is_wrong


@pytest.mark.parametrize("image", [[], shares(Zyyy=1), shares(Zzzz=0.9, Latn=0.1), shares(Qaaa=1)])
def test_a_page_in_no_script_of_unicode_is_not_checked(image):
    assert not can_be_checked(image)


@given(st.text())
def test_a_text_agrees_with_itself(text):
    found = scripts_of_text(text)
    assert not found or sum(part.share for part in found) == pytest.approx(1)
    assert not disagree(found, found)
