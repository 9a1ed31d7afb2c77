"""What only a font's name tells: its style, its family, and whether it is of any use.

The patterns are regular expressions that are searched for in "package/file", in lower case.
"""

import re
import zlib
from collections.abc import Collection

FRAKTUR = (
    "unifraktur|blankenburg|gamaliel|pirata|grenze-gotisch|astloch|germania"
    "|/y(frak|goth|swab)|missaali|goticoantiqua|texturina|manufacturing|fruktur"
)
NASTALIQ = "nastaliq|nastaleeq|gulzar"
HANDWRITING = (
    "alex-brush|allura|bad-script|caveat|cedarville|dawning|great-vibes|herr-von|homemade|kalam/"
    "|la-belle|marck|meddon|monsieur|mr-de-hav|neucha|pinyon|playpen|reenie|mansalva|comforter"
    "|breip|dkg|ecolier|joscelyn|kristi|rufscript|dancing|purisa|chilanka|karumbi|ktavyad|kiloji"
    "|seto|yozfont|kouzan|soseki|liu-jian|long-cang|zhi-mang|nanumpen|nanumbrush|pilgi|unpen|^mali/"
    "|sriracha|itim|dekko|tillana|kavivanar|aref-ruqaa|navilu|pacifico|charmonman|qol|elipbe|isabella"
    "|dorian|miama|shantell|pangolin|mynerve|solitreo|amatic|femkeklaver|yomogi|kurenaido|gaegu"
    "|dokdo|hi-melody|poor-story|hentaigana|explora|calligraphic|comic-relief"
)
# The faces of books, as against the Latin letters that a font for another script throws in
BOOK_FACES = (
    "fell|garamond|caslon|baskerv|oldstandard|cmu|liberation|junicode|texgyre|libertine|theano"
    "|ancient|gotico|gfs|typewriter|special-elite|bodoni|freeserif|paratype|texlive"
    "|ponomar|monomakh|pochaevsk|triod|shafarik|abyssinica|keter|stam|jaini|amiri|urw-base35"
)
# Weights, widths and subsets that add nothing to a family's regular and bold
REDUNDANT = (
    "thin|extralight|black(?!letter)|semi|extra(bold|cond)|medium|display|ui-|looped.*-[^r]|cond.*-"
    "|noto.*(light|condensed.+\\.)|-latin-ext-|-vietnamese-|-math-|-symbols-|-(cyrillic|greek)-ext-"
)
# Fonts that draw something else at a script's code points, or are not meant for text
NOT_FOR_TEXT = (
    "initial|setofont-ex|keyboard|math|symbol|dings|music|emoji|hybrid|hamlet|jessen"
    "|lastresort|biolinum_k|haramain|kacsttitlel|ukijtughra|ukij_?mac"
    "|ukijelipbe.*chek|busra.*(dot|diag)|d050000l|elipbe_c"
)
# These draw Greek and Cyrillic as rows of full-width symbols.
EAST_ASIAN = (
    "cwtex|arphic|ipaex|baekmuk|yuji|yozfont|kiloji|klee|seto|yomogi|oradano|nanumgothiccoding"
)
# Fonts that are of use, but not for this script
WRONG_FOR_SCRIPT = {
    "Arab": "ukijtug|myanmar",
    "Cyrl": f"{EAST_ASIAN}|ukijtug|elipbe",
    "Grek": f"{EAST_ASIAN}|nanum|unfonts|ukij|woowa",
    "Kore": "cwtex",
    "Latn": "ukij|bokor|makabi|uralic",
    "Thai": "monlam",
}

# A family is named by its first word, but after these it takes so many words to tell the design.
FAMILY_NAME_WORDS = {
    **dict.fromkeys(("noto", "gfs", "bpg", "ukij", "im", "ibm", "ethiopic"), 2),
    **dict.fromkeys(("khmer", "tex", "ar"), 3),
}
HELD_OUT_SHARE = 0.1
FEWEST_FAMILIES = 3  # to hold one out; with fewer, training cannot spare it
# Families that are the only complete, or the only traditional, design of some script
NEEDED_IN_TRAINING = (
    "noto", "armtex", "avdira", "anaktoria", "analecta", "solitreo", "tibetanyigchung", "mansalva",
)  # fmt: skip


def is_usable(name: str) -> bool:
    is_font = name.endswith((".ttf", ".otf", ".ttc", ".woff"))
    return is_font and not re.search(f"{REDUNDANT}|{NOT_FOR_TEXT}", name)


def is_handwriting(name: str) -> bool:
    return bool(re.search(HANDWRITING, name))


def is_book_face(name: str) -> bool:
    return bool(re.search(BOOK_FACES, name))


def excluded_scripts(name: str) -> set[str]:
    """Return the scripts that a font must not be used for, even if it has their letters."""
    excluded = {script for script, fonts in WRONG_FOR_SCRIPT.items() if re.search(fonts, name)}
    # Each of these pairs shares its code points, and a font draws only one of the two.
    excluded.add("Latn" if re.search(FRAKTUR, name) else "Latf")
    excluded.add("Arab" if re.search(NASTALIQ, name) else "Aran")
    return excluded


def family_of(full_name: str) -> str:
    """Return the design behind a font's own name: "noto serif" for "Noto Serif Tamil Bold"."""
    if full_name.lower().startswith("yoz"):  # YOzFont has its variant inside its first word
        return "yoz"
    words = full_name.lower().replace("-", " ").split()
    return " ".join(words[: FAMILY_NAME_WORDS.get(words[0], 1)])


def families_to_hold_out(families: Collection[str]) -> list[str]:
    """Return those of one script's families that are kept for testing.

    The choice goes by a checksum of their names, so that it is the same on every machine.
    """
    if len(families) < FEWEST_FAMILIES:
        return []
    needed_last = sorted(
        families, key=lambda name: (name.startswith(NEEDED_IN_TRAINING), zlib.crc32(name.encode()))
    )
    return needed_last[: max(1, int(HELD_OUT_SHARE * len(families)))]
