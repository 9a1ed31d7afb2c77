"""The punctuation marks of each script."""

from random import Random

from scriptid.training.synthesis.alphabets import CJK

# Each pattern has a place for a word. One that is listed more than once is that much more common.
COMMAS = ("{},", "{},")
TRAILING_MARKS = (*COMMAS, "{}.", "{}.", "{};", "{}:", "{}-")
USUAL_MARKS = (*TRAILING_MARKS, "({})", "({}.", "{}?", '"{}"', "[{}]")
IDEOGRAPHIC_MARKS = ("{}\u3002", "{}\u3001", "{},", "({})", "\u300c{}\u300d")
DANDAS = ("{}\u0964", "{}\u0965")
ETHIOPIC_WORD_SPACE = "{}\u1361"
ETHIOPIC_FULL_STOP = "{}\u1362"
TIBETAN_SHAD = "{}\u0f0d"
MARKS_BY_SCRIPT: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(CJK, IDEOGRAPHIC_MARKS),
    "Beng": (*DANDAS, *TRAILING_MARKS),
    "Deva": (*DANDAS, *TRAILING_MARKS),
    "Ethi": (*[ETHIOPIC_WORD_SPACE] * 3, ETHIOPIC_FULL_STOP, *COMMAS),
    "Tibt": (TIBETAN_SHAD,),
}


def punctuated(word: str, script: str, rng: Random) -> str:
    """Return the word with one of its script's marks."""
    return rng.choice(MARKS_BY_SCRIPT.get(script, USUAL_MARKS)).format(word)
