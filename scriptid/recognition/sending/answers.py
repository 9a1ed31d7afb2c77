"""Judges a vision-language model's answer. It comes with no confidence, so its form must tell."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from shapely import Polygon

from scriptid.index.text.comparison import can_be_checked, disagree, scripts_of_text
from scriptid.recognition.sending.chat import Completion
from scriptid.records import Region, Share

LOOPS = "it repeats itself"
TOO_LONG = "it has far more text than the page"
STOPS_SHORT = "it stops short"
REFUSES = "it is a refusal or a description"
WRONG_SCRIPT = "it is in the wrong script"

# Characters in a piece of a line that is as long as the line is high
USUAL_DENSITY = 2.0
SQUARE_DENSITY = 1.0  # where each character fills a square
SQUARE_SCRIPTS = {"Hani", "Hans", "Hant", "Jpan", "Kore"}
FEWEST, MOST = 0.3, 3.0  # times the characters that the lines' lengths lead one to expect
SLACK = 40  # characters, by which a page of a few words may exceed that
# A text loops if too small a share of its runs of characters are new, in all of it or in its tail.
RUN = 12  # characters
LEAST_NEW = 0.3
TAIL = 300  # characters

_THOUGHTS = re.compile(r"\A.*</think>", re.DOTALL)
_FENCED = re.compile(r"^```[^\n]*\n(.*?)^```", re.DOTALL | re.MULTILINE)
_PREFACE = re.compile(r"\A[^\n]*\b(transcription|text (in|on|of|from) the (image|page))\b.*:\s*\n")
# A letter may begin "I am sorry" too, but does not go on about the task.
_REFUSAL = re.compile(
    r"\b(sorry|cannot|can.t|unable|not able|won.t)\b.{0,80}"
    r"\b(transcri\w+|images?|assist|help (you )?with|request)\b|\bas an AI\b",
    re.IGNORECASE | re.DOTALL,
)
_DESCRIPTION = re.compile(r"(this|the|in th\w+) (is an? )?(image|picture|photo)\b", re.IGNORECASE)
OPENING = 200  # characters in which a refusal shows


def transcription(answer: str) -> str:
    """Return an answer without the thoughts, preface and Markdown fence around its text."""
    text = _THOUGHTS.sub("", answer.replace("\r\n", "\n")).strip()
    text = fenced[1] if (fenced := _FENCED.search(text)) else _PREFACE.sub("", text)
    printable = (c if c == "\n" or unicodedata.category(c) != "Cc" else " " for c in text)
    return unicodedata.normalize("NFC", "".join(printable)).strip()


def expected_characters(lines: Sequence[Region]) -> float:
    return sum(map(characters_in, lines))


def characters_in(line: Region) -> float:
    """Return about how many characters a line has, by its shape."""
    density = SQUARE_DENSITY if line.script in SQUARE_SCRIPTS else USUAL_DENSITY
    area: float = line.width * line.height
    if line.polygon:  # the box of a sloping line is far higher than the line
        area = Polygon(line.polygon).area
    return density * max(line.width, line.height) ** 2 / max(area, 1)


def problem_with(completion: Completion, lines: Sequence[Region], has_lines: bool) -> str | None:
    """Say why an answer for these lines is of no use, or return None if it is fine.

    Unless the page `has_lines`, one line stands for all of it, and says nothing of its length.
    """
    text = transcription(completion.text)
    if completion.is_refused or _REFUSAL.search(text[:OPENING]) or _DESCRIPTION.match(text):
        return REFUSES
    if _loops(text) or _loops(text[-TAIL:]):
        return LOOPS
    expected = expected_characters(lines)
    if completion.is_cut_off or not text or (has_lines and len(text) < FEWEST * expected):
        return STOPS_SHORT
    if has_lines and len(text) > MOST * expected + SLACK:
        return TOO_LONG
    shown = _shares(lines)
    written = scripts_of_text(text)
    # A page's second scripts are less sure than its first, so a text may lack them.
    is_wrong = can_be_checked(shown) and disagree(shown, written) and disagree(shown[:1], written)
    return WRONG_SCRIPT if is_wrong else None


def _loops(text: str) -> bool:
    letters = re.sub(r"[\s.·…_-]+", " ", text)  # dot leaders and rules repeat by nature
    runs = [letters[start : start + RUN] for start in range(len(letters) - RUN)]
    return len(runs) > 5 * RUN and len(set(runs)) < LEAST_NEW * len(runs)


def _shares(lines: Sequence[Region]) -> list[Share]:
    """Return each script's share of the lines' length, the largest first."""
    lengths = Counter[str]()
    for line in lines:
        lengths[line.script] += max(line.width, line.height)
    return [Share(script, length / lengths.total()) for script, length in lengths.most_common()]
