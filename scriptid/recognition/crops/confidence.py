"""How sure a reading is, on the one scale that the quality gate judges.

A word's confidence falls with each doubtful letter. So it is near 0 for a long Sanskrit compound or
a pointed Hebrew word with a few doubtful marks, although the text is useful. The mean over all
letters, `Word.fit`, tells such text from junk. In Chinese and Japanese, where a word is one or two
letters, it is the other way round. So a reading has the higher of the two measures.
"""

from collections.abc import Sequence

from scriptid.recognition.crops.crop import Word, fit_of

# The values of `Word.fit` that stand for a confidence of 0 and of 1
FIT_OF_JUNK = 0.93
FIT_OF_CLEAN_PRINT = 0.995


def confidence_of(words: Sequence[Word]) -> float | None:
    """Return the confidence of a line or a run, from 0 to 1, or None if its engine gives none."""
    by_words = mean_word_confidence(words)
    if by_words is None:
        return None
    by_letters = (fit_of(words) - FIT_OF_JUNK) / (FIT_OF_CLEAN_PRINT - FIT_OF_JUNK)
    return round(max(by_words, min(by_letters, 1.0)), 4)


def mean_word_confidence(words: Sequence[Word]) -> float | None:
    """Return the mean of the engine's own figures, with each word weighted by its length."""
    known = [(word.confidence, len(word.text)) for word in words if word.confidence is not None]
    letters = sum(length for _, length in known)
    return sum(confidence * length for confidence, length in known) / letters if letters else None
