"""A model's `model.json`: what it says, its checksums, and the migrations between its formats."""

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any

from scriptid.errors import ScriptidError

Description = dict[str, Any]
DESCRIPTION = "model.json"


def _to_format_2(old: Description) -> Description:
    """Add what format 1 left to the code: the networks' outputs, and some fitted constants."""
    count = len(old["classes"])
    frames = {"scripts": [0, count], "orientations": [count, count + 4], "handwritten": count + 4}
    maps = ["upper_core", "lower_core", "across", "down", "height"]
    constants = {"strange_doubt": 0.11, "look_alike": 0.45, "handwritten": [0.5, 0.5]}
    new = {key: value for key, value in old.items() if key != "lesson"}
    if "lesson" in old:
        new["adapter"] = old["lesson"] | {"threshold": 0}
    return new | {
        "outputs": {"detector": maps, "classifier": frames},
        "calibration": old["calibration"] | constants | {"ceilings": {}},
    }


def _to_format_3(old: Description) -> Description:
    """Add the scans that a model was taught from, and the constants that format 3 fits."""
    calibration = dict(old["calibration"])
    (calibration["han_middle"],) = calibration.pop("han")
    calibration |= {  # these were fitted to the networks of format 2
        "blank": [3.9, -0.27],
        "picture": [1.53, 0.06, -1.3, -2.02, 0, 0],
        "scout_doubt": 0.08,
        "scout_handwriting": -2.0,
    }
    return {"taught_from": []} | old | {"calibration": calibration}


# The first takes format 1 to format 2, and so on. They work in memory: no stored model is changed.
MIGRATIONS: list[Callable[[Description], Description]] = [_to_format_2, _to_format_3]
FORMAT = 1 + len(MIGRATIONS)


def read_description(files: Mapping[str, bytes]) -> Description:
    """Check a model's files, and return its description in the current format."""
    stored = json.loads(files[DESCRIPTION])
    if stored["format"] > FORMAT:
        raise ScriptidError(
            f"The model has format {stored['format']}, and this release reads up to {FORMAT}. "
            "Upgrade scriptid."
        )
    for name, digest in _digests(files, stored).items():
        if stored["sha256"][name] != digest:
            raise ScriptidError(f"The model's {name} is damaged. Copy the model again.")
    return _migrated(stored)


def describe(parts: Mapping[str, bytes], description: Description) -> bytes:
    """Return the `model.json` that goes with a model's other files."""
    description = _migrated(description)
    return json.dumps(description | {"sha256": _digests(parts, description)}).encode() + b"\n"


def _migrated(description: Description) -> Description:
    for migrate in MIGRATIONS[description.get("format", FORMAT) - 1 :]:
        description = migrate(description)
    return description | {"format": FORMAT}


def _digests(files: Mapping[str, bytes], description: Description) -> dict[str, str]:
    said = {key: value for key, value in description.items() if key != "sha256"}
    contents = {**files, DESCRIPTION: json.dumps(said, sort_keys=True).encode()}
    return {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}
