"""The choices of typography that stay the same throughout a page."""

from dataclasses import dataclass
from random import Random

from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.typeset import Setter


@dataclass(frozen=True)
class Design:
    guest: Setter | None = None  # sets the foreign words inside lines
    is_justified: bool = False
    drop_capital_share: float = 0  # of paragraphs
    has_furigana: bool = False
    headword_size: float = 1  # of a glossary's foreign words, in line heights
    ruling_tone: int = 0  # of the lines that were ruled for a writer, up to 255. 0 is for none


def choose_design(rng: Random, setter: Setter, guest: Setter | None, is_plain: bool) -> Design:
    """A page that `is_plain` has no drop capitals and no furigana."""
    ruled_share = 0.35 if setter.style.is_handwritten or setter.column else 0.03
    is_ruled = rng.random() < ruled_share
    return Design(
        guest=guest,
        is_justified=rng.random() < 0.6,
        drop_capital_share=0 if is_plain else rng.choice((0, 0.3, 1)),
        has_furigana=not is_plain and setter.script == "Jpan" and rng.random() < 0.6,
        headword_size=between(rng, 1, 2.4),
        ruling_tone=rng.randint(50, 255) if is_ruled else 0,
    )
