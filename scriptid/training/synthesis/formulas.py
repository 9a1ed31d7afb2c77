"""Made-up mathematics, which shows no script though it is full of letters."""

from random import Random

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

from scriptid.training.synthesis.ink import cropped

FAMILIES = ("cm", "cm", "stix", "stix", "dejavuserif", "dejavusans")
GREEK = "alpha beta gamma delta epsilon theta lambda mu pi sigma varphi omega Omega Delta partial"
LETTERS = (*"xxxyyzabcfgknmtuvpqrijABCFGMNPSTUVX", *(f"\\{name} " for name in GREEK.split()))
SETS = (r"\mathbb{R}", r"\mathbb{N}", r"\mathcal{T}", r"\mathfrak{B}", r"\infty", r"\emptyset")
OPERATORS = (
    *"+++--===<>/", r"\cdot ", r"\times ", r"\leq ", r"\in ", r"\subseteq ", r"\to ", r"\cup ",
    r"\cap ", r"\neq ", r"\approx ", r"\Rightarrow ", r"\setminus ", r"\pm ", ":=",
)  # fmt: skip
# Each # stands for a letter, and each @ for a small number.
TERMS = (
    "#", "#",
    "@", "@#", "##", "#_#", "#_@", "#^@", "#^{-@}", "#_{#+@}", "#(#)", "#(#,#)", "(#+#)^@",
    "|#-#|", "#'", r"\sqrt{#^@+#}", r"\frac{#}{@#}", r"\sum #_#", r"\Sigma #_#", r"\int #\,d#",
    r"\{#,#\}", "[@,@]", r"\forall #", r"\exists #", r"\nabla #", r"\sin #", r"\Vert #\Vert ",
)  # fmt: skip
PLACEHOLDERS = {"#": LETTERS, "@": "0112223456789"}


def formula(rng: Random, size: int) -> tuple[np.ndarray, int]:
    """Return a formula's ink, cropped, and the y of its first row when the baseline is at 0."""
    source = _random_tex(rng)
    font = FontProperties(size=size, math_fontfamily=rng.choice(FAMILIES))
    drawn = MathTextParser("agg").parse(f"${source}$", dpi=72, prop=font)
    image = np.asarray(drawn.image)
    ink, first_row = cropped(image)
    return ink, round(first_row + drawn.depth - len(image))


def _random_tex(rng: Random) -> str:
    """Return a few terms with operators between them."""
    pattern = ""
    for _ in range(rng.randint(2, 4)):
        term = rng.choice(TERMS if rng.random() < 0.93 else SETS)
        operator = rng.choice(OPERATORS)
        pattern += f"{operator}{term} " if pattern else f"{term} "
    return "".join(
        "{" + rng.choice(PLACEHOLDERS[c]) + "}" if c in PLACEHOLDERS else c for c in pattern
    )
