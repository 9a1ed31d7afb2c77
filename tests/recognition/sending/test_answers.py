import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.recognition.sending import answers
from scriptid.recognition.sending.chat import Completion
from scriptid.recognition.sending.placing import placed
from scriptid.records import Region
from tests.recognition.typeset import ENGLISH

PAGE = "\n".join(ENGLISH)


def lines(*blocks, script="Latn"):
    """Each block is a list of its lines' lengths, in squares."""
    lengths = [(number, length) for number, block in enumerate(blocks) for length in block]
    return [
        Region("line", 0, 30 * order, 20 * length, 20, 0, script, 1, False, "ltr", order, block)
        for order, (block, length) in enumerate(lengths)
    ]


def problem(text):
    return answers.problem_with(Completion(text, False, False), lines([23, 23, 21]), True)


@pytest.mark.parametrize(
    "answer",
    [
        f"```text\n{PAGE}\n```",
        f"Here is the transcription of the page:\n\n{PAGE}",
        f"<think>I cannot be sure of this image.</think>\n{PAGE}\n",
        PAGE.replace("\n", "\r\n"),
    ],
)
def test_what_a_model_puts_around_the_text_is_left_out(answer):
    assert (answers.transcription(answer), problem(answer)) == (PAGE, None)


def test_real_text_that_looks_like_trouble_passes():
    assert problem(f"I am sorry that I cannot come on Tuesday\n{PAGE}") is None
    assert (
        problem("\n".join(f"{line[:12]} {'. ' * 30}{n}" for n, line in enumerate(ENGLISH))) is None
    )


def test_trouble_is_found_though_the_server_reports_none():
    assert problem(ENGLISH[0][:30]) == answers.STOPS_SHORT
    assert problem(PAGE + " the town" * 40) == answers.LOOPS
    assert problem(" ".join(map(str, range(300)))) == answers.TOO_LONG
    assert problem(f"The image shows a letter about {PAGE}") == answers.REFUSES


def test_text_goes_on_lines_or_else_on_blocks():
    page = lines([10, 10], [10])
    assert placed("a\nb c d e\nf", page) == ["a", "b c d e", "f"]
    assert placed("aa bb cc dd\n\nee ff gg hh", page) == ["aa bb", "cc dd", "ee ff gg hh"]
    assert placed("aa bb cc dd ee ff", page) == ["aa bb", "cc dd", "ee ff"]
    assert placed("一二三四。五六", lines([5, 2], script="Hant")) == ["一二三四。", "五六"]


@given(
    st.text("ab \n", max_size=60),
    st.lists(st.lists(st.integers(1, 30), min_size=1, max_size=3), min_size=1, max_size=3),
)
def test_placing_keeps_every_word_in_its_order(text, blocks):
    page = lines(*blocks)
    texts = placed(text, page)
    assert len(texts) == len(page) and " ".join(texts).split() == text.split()
