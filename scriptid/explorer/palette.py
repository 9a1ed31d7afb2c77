"""How scripts are shown and offered."""

from typing import Any

from scriptid.vision.drawing import colour_of

FAILED, NO_TEXT = "#2b2622", "#d9d2c5"
# Scripts that are most often taken for each other
RELATIVES = (
    "Latn Latf Cyrl Grek Copt Armn Geor",
    "Arab Aran Syrc Hebr Thaa",
    "Deva Beng Guru Gujr Orya Tibt Mtei",
    "Knda Telu Mlym Taml Sinh",
    "Thai Laoo Khmr Mymr Java Bali",
    "Hani Hans Hant Jpan Kore",
)
KEYS = 9


def colour(script: str | None) -> str:
    if script in (None, "Zxxx"):
        return NO_TEXT if script else FAILED
    return "#" + bytes(colour_of(str(script))).hex()


def choices_for(page: dict[str, Any]) -> list[str]:
    """Return the scripts for the number keys: the model's, their relatives, and common ones."""
    found = [page["script"], *(share["script"] for share in page["scripts"])][:4]
    related = (
        [code for family in RELATIVES if page["script"] in family for code in family.split()]
        if page["script"]
        else []
    )
    common = (family.split()[0] for family in RELATIVES)
    offered = (code for code in (*found, *related, *common) if code and code != "Zxxx")
    return [*dict.fromkeys(offered)][:KEYS]
