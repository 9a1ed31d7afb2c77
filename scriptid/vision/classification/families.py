"""Which of a network's classes are variants of one script, and so are weighed together."""

from functools import cache
from typing import NamedTuple

import numpy as np

from scriptid.scripts import NO_SCRIPT, NO_TEXT

# Variants that are weighed as one script first, and told apart afterwards
FAMILIES = {"Hans": "Hani", "Hant": "Hani", "Aran": "Arab"}


class Families(NamedTuple):
    scripts: list[str]
    members: np.ndarray  # classes by scripts: 1 where the class belongs to the script


def family_of(code: str) -> str:
    return FAMILIES.get(code, code)


@cache
def families(classes: tuple[str, ...]) -> Families:
    """Return the scripts that are weighed. Digits and no text belong to none of them."""
    lettered = [code for code in classes if code not in (NO_SCRIPT, NO_TEXT)]
    scripts = [*dict.fromkeys(map(family_of, lettered))]
    members = [[family_of(code) == script for script in scripts] for code in classes]
    return Families(scripts, np.array(members, "f4"))
