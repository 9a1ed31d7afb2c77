"""Each script's colour and number key. Both stay the same for as long as the page is served."""

from collections.abc import Sequence
from itertools import product
from string import ascii_lowercase

import cv2
import numpy as np

from scriptid.scripts import NAMES, NO_SCRIPT, NO_TEXT, SCRIPTS, UNKNOWN, all_scripts, english_name

# For failed pages, and for the answers that are no script
NEUTRAL = {None: "#b00020", NO_TEXT: "#c9c4ba", NO_SCRIPT: "#8f8b84", UNKNOWN: "#5f5c58"}
# Okabe and Ito's colours, which the colour-blind can tell apart, go to the commonest scripts.
FIRST_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#e0d020")
SPARE_COLOURS = 24  # for scripts that the shipped model lacks. After that, colours repeat
# Between these lightnesses in CIELAB, a colour shows on a light page and on a dark one.
DARKEST = 35
LIGHTEST = 85
CHANNEL_STEPS = range(16, 241, 16)  # the values of red, green and blue that are tried

NUMBER_KEYS = 9  # 1 to 9. The key 0 is for a page without text
# These get the keys and first colours that the archive's own scripts leave over.
USUAL_SCRIPTS = ("Latn", "Arab", "Deva", "Cyrl", "Grek", "Hani", "Hebr", "Beng", "Latf")
# Styles that ISO 15924 has and Unicode lacks, and Qaaa to Qabx, which it leaves to private use
OTHER_CODES = (
    *("Cyrs", "Geok", "Latg", "Syre", "Syrj", "Syrn"),
    *(f"Qaa{letter}" for letter in ascii_lowercase),
    *(f"Qab{letter}" for letter in ascii_lowercase.removesuffix("yz")),
)


class Palette:
    """Gives out colours and keys by rank. The index's `main_scripts` rank first, in their order."""

    def __init__(self, main_scripts: Sequence[str]) -> None:
        self._ranks: dict[str, int] = {}
        self._colours = _distinct_colours(len(SCRIPTS) + SPARE_COLOURS)
        for script in (*main_scripts, *USUAL_SCRIPTS, *NAMES):
            if script not in NEUTRAL:
                self._rank(script)
        self.keys = [*self._ranks][:NUMBER_KEYS]  # the scripts of the keys 1, 2 and so on

    def colour(self, script: str | None) -> str:
        """Return a script's colour as `#rrggbb`. None stands for a failed page."""
        if script is None or script in NEUTRAL:
            return NEUTRAL[script]
        return self._colours[self._rank(script) % len(self._colours)]

    def scripts(self) -> list[str]:
        """Return the scripts that the shipped model knows or the index has shown, by name."""
        return sorted({*NAMES, *self._ranks}, key=english_name)

    def for_viewer(self) -> dict[str, dict[str, str]]:
        """Return what the browser needs to read and show a script without asking the server.

        `names` and `colours` are by code. `codes` is by each spelling, in lower case and with only
        its letters and digits.
        """
        names = {code: english_name(code) for code in (*all_scripts(), *OTHER_CODES)}
        codes = {}
        for code, name in names.items():
            for spelling in (code, name, *NAMES.get(code, ())):
                codes["".join(filter(str.isalnum, spelling.lower()))] = code
        colours = {code: self.colour(code) for code in self.scripts()}
        return {
            "names": {code: name for code, name in names.items() if name != code},
            "colours": colours | {"failed": self.colour(None)},
            "codes": codes,
        }

    def _rank(self, script: str) -> int:
        """Return a script's rank. One that is met for the first time gets the next."""
        return self._ranks.setdefault(script, len(self._ranks))


def script_label(script: str | None) -> str:
    """Return a script's English name. A page without a script is one that failed."""
    return english_name(script) if script else "Failed"


def _distinct_colours(count: int) -> list[str]:
    """Return `FIRST_COLOURS`, and then each time the colour that is least like any so far."""
    colours = [*FIRST_COLOURS]
    candidates = ["#" + bytes(rgb).hex() for rgb in product(CHANNEL_STEPS, repeat=3)]
    points = _lab(candidates)
    taken = _lab([*NEUTRAL.values(), *colours])
    distances = np.linalg.norm(points[:, None] - taken, axis=2).min(axis=1)  # to the nearest taken
    lightness = points[:, 0]
    distances[(lightness < DARKEST) | (lightness > LIGHTEST)] = 0
    while len(colours) < count:
        farthest = int(distances.argmax())
        colours.append(candidates[farthest])
        distances = np.minimum(distances, np.linalg.norm(points - points[farthest], axis=1))
    return colours


def _lab(colours: Sequence[str]) -> np.ndarray:
    """Return a row for each `#rrggbb` in CIELAB, where distances match what the eye sees."""
    rgb = [list(bytes.fromhex(colour.removeprefix("#"))) for colour in colours]
    image = np.array([rgb], np.float32) / 255  # one pixel high
    return cv2.cvtColor(image, cv2.COLOR_RGB2Lab)[0]
