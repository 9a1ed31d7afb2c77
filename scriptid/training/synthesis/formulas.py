"""Made-up mathematics, which shows no script though it is full of letters."""

from random import Random

import cv2
import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

FAMILIES = ("cm", "cm", "stix", "stix", "dejavuserif", "dejavusans")
GREEK = "alpha beta gamma delta epsilon theta lambda mu pi sigma varphi omega Omega Delta partial"
LETTERS = (*"xxxyyzabcfgknmtuvpqrijABCFGMNPSTUVX", *(f"\\{name} " for name in GREEK.split()))
SETS = (r"\mathbb{R}", r"\mathbb{N}", r"\mathcal{T}", r"\mathfrak{B}", r"\infty", r"\emptyset")
SIGNS = (*"+++--===<>/", *(f"\\{n} " for n in ("cdot", "times", "leq", "in", "subseteq", "to")))
SIGNS += (r"\cup ", r"\cap ", r"\neq ", r"\approx ", r"\Rightarrow ", r"\setminus ", r"\pm ", ":=")
# Each # stands for a letter, and each @ for a small number.
TERMS = (
    "#", "#",
    "@", "@#", "##", "#_#", "#_@", "#^@", "#^{-@}", "#_{#+@}", "#(#)", "#(#,#)", "(#+#)^@",
    "|#-#|", "#'", r"\sqrt{#^@+#}", r"\frac{#}{@#}", r"\sum #_#", r"\Sigma #_#", r"\int #\,d#",
    r"\{#,#\}", "[@,@]", r"\forall #", r"\exists #", r"\nabla #", r"\sin #", r"\Vert #\Vert ",
)  # fmt: skip


def formula(rng: Random, size: int) -> tuple[np.ndarray, int]:
    """Return a formula's ink, cropped, and how far its top lies below the baseline."""
    terms = (rng.choice(TERMS if rng.random() < 0.93 else SETS) for _ in range(rng.randint(2, 4)))
    pattern = "".join(rng.choice(SIGNS) * bool(n) + term + " " for n, term in enumerate(terms))
    choices = {"#": LETTERS, "@": "0112223456789"}
    text = "".join(f"{{{rng.choice(choices[c])}}}" if c in choices else c for c in pattern)
    font = FontProperties(size=size, math_fontfamily=rng.choice(FAMILIES))
    drawn = MathTextParser("agg").parse(f"${text}$", 72, font)
    ink = np.asarray(drawn.image)
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + height, x : x + width].copy(), round(y + drawn.depth - len(ink))
