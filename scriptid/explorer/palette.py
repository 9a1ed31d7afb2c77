"""Each script's colour and number key. Both stay the same for as long as the page is served."""

from collections.abc import Sequence
from itertools import product
from string import ascii_lowercase

import cv2
import numpy as np

from scriptid.scripts import NAMES, NO_SCRIPT, NO_TEXT, SCRIPTS, UNKNOWN, all_scripts, english_name

NEUTRAL = {None: "#b00020", NO_TEXT: "#c9c4ba", NO_SCRIPT: "#8f8b84", UNKNOWN: "#5f5c58"}
# Okabe and Ito's colours, which the colour-blind can tell apart, go to the commonest scripts.
FIRST_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#e0d020")
LIGHTNESS = (35, 85)  # in CIELAB: visible on light and on dark
USUAL = ("Latn", "Arab", "Deva", "Cyrl", "Grek", "Hani", "Hebr", "Beng", "Latf")
KEYS = 9
# Styles that ISO 15924 has and Unicode lacks, and the codes that it leaves to private use
OTHER_CODES = (
    *("Cyrs", "Geok", "Latg", "Syre", "Syrj", "Syrn"),
    *(f"Qaa{letter}" for letter in ascii_lowercase),
    *(f"Qab{letter}" for letter in ascii_lowercase[:24]),
)


class Palette:
    def __init__(self, found: Sequence[str]) -> None:
        """`found` are the index's main scripts, the commonest first."""
        self._places: dict[str, int] = {}
        self._colours = _distinct_colours(len(SCRIPTS) + 24)
        for script in (*found, *USUAL, *NAMES):
            self.colour(script)
        self.keys = [*self._places][:KEYS]

    def colour(self, script: str | None) -> str:
        """A script that is met later, such as a taught one, gets the next colour."""
        if script is None or script in NEUTRAL:
            return NEUTRAL[script]
        place = self._places.setdefault(script, len(self._places))
        return self._colours[place % len(self._colours)]

    def scripts(self) -> list[str]:
        """Return the scripts that the shipped model knows or the index has shown, by name."""
        return sorted({*NAMES, *self._places}, key=english_name)

    def for_viewer(self) -> dict[str, dict[str, str]]:
        """Return what the browser needs to read and show a script without asking the server."""
        names = {code: english_name(code) for code in (*all_scripts(), *OTHER_CODES)}
        spellings = {code: (code, name, *NAMES.get(code, ())) for code, name in names.items()}
        colours = {code: self.colour(code) for code in self.scripts()}
        return {
            "names": {code: name for code, name in names.items() if name != code},
            "colours": colours | {"failed": self.colour(None)},
            "codes": {
                "".join(filter(str.isalnum, spelling.lower())): code
                for code, own in spellings.items()
                for spelling in own
            },
        }


def name_of(script: str | None) -> str:
    return english_name(script) if script else "Failed"


def _distinct_colours(count: int) -> list[str]:
    """After the first colours, take each time the one that is farthest from all so far."""
    taken = [*NEUTRAL.values(), *FIRST_COLOURS]
    grid = ["#" + bytes(rgb).hex() for rgb in product(range(16, 241, 16), repeat=3)]
    points = _lab(grid)
    distances = np.linalg.norm(points[:, None] - _lab(taken), axis=2).min(axis=1)
    distances[(points[:, 0] < LIGHTNESS[0]) | (points[:, 0] > LIGHTNESS[1])] = 0
    while len(taken) < len(NEUTRAL) + count:
        taken.append(grid[farthest := int(distances.argmax())])
        distances = np.minimum(distances, np.linalg.norm(points - points[farthest], axis=1))
    return taken[len(NEUTRAL) :]


def _lab(colours: Sequence[str]) -> np.ndarray:
    rgb = np.array([[[*bytes.fromhex(colour[1:])] for colour in colours]], np.float32) / 255
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)[0]
