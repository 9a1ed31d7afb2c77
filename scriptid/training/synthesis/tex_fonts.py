"""Convert TeX's Armenian and Mongolian fonts to OpenType.

They have the traditional book faces of those scripts, which no packaged Unicode font has.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.misc.transform import Offset
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.transformPen import TransformPen
from fontTools.t1Lib import T1Font

UNITS_PER_EM = 1000

# ArmTeX's names for the letters, in Unicode's order
ARMENIAN = """ayb ben gim da yech za e at to zhe ini lyun khe tsa ken ho dza ghat tche men hi nu sha
vo cha pe je ra se vev tyun re tso vyun pyur ke o fe""".split()

# For each Mongolian letter, the codes of MonTeX's glyphs that make up its initial, medial and
# final form
MONGOLIAN = {
    0x1820: ((69, 97), (97,), (128,)),  # a
    0x1821: ((69,), (97,), (128,)),  # e
    0x1822: ((69, 105), (105,), (132,)),  # i
    0x1823: ((69, 117), (117,), (135,)),  # o
    0x1824: ((69, 117), (117,), (135,)),  # u
    0x1825: ((69, 117, 105), (117,), (135,)),  # oe
    0x1826: ((69, 117, 105), (117,), (135,)),  # ue
    0x1828: ((78,), (110,), (128,)),  # n
    0x1829: ((69, 107), (97, 107), (97, 136)),  # ng
    0x182A: ((98,), (98,), (137,)),  # b
    0x182C: ((88,), (120,), (140,)),  # q
    0x182D: ((71,), (103,), (140,)),  # g
    0x182E: ((77,), (109,), (141,)),  # m
    0x182F: ((76,), (108,), (143,)),  # l
    0x1830: ((83,), (115,), (138,)),  # s
    0x1831: ((159,), (160,), (161,)),  # sh
    0x1832: ((116,), (100,), (133,)),  # t
    0x1833: ((116,), (100,), (133,)),  # d
    0x1834: ((99,), (99,), (99,)),  # ch
    0x1835: ((105,), (122,), (122,)),  # j
    0x1836: ((121,), (121,), (132,)),  # y
    0x1837: ((114,), (114,), (82,)),  # r
}
# A round consonant wraps around the vowel after it, and the two are one glyph.
MONGOLIAN_LIGATURES = {
    0x182A: {0x1820: 200, 0x1821: 200, 0x1822: 202, 0x1823: 204, 0x1824: 204, 0x1826: 204},
    0x182C: {0x1821: 224, 0x1822: 226, 0x1825: 228, 0x1826: 228},
    0x182D: {0x1821: 224, 0x1822: 226, 0x1825: 228, 0x1826: 228},
}


@dataclass(frozen=True)
class FontPlan:
    """How to build a font from the glyphs of a TeX font."""

    family: str
    glyphs: dict[str, list[str]]  # each new glyph, and the old ones that it is a row of
    characters: dict[int, str]  # the new glyph of each code point
    features: str = ""  # in the syntax of OpenType feature files


def convert(source: Path, target: Path) -> None:
    """Write the Type 1 font `source` as the OpenType font `target`."""
    font = T1Font(source)
    font.parse()
    plan = CONVERTERS[source.parent.name](source.stem, font["Encoding"])
    old_glyphs = font.getGlyphSet()
    outlines = {}
    metrics = {}  # each glyph's advance and left side bearing
    for name, parts in {".notdef": [], **plan.glyphs}.items():
        pen = T2CharStringPen(None, None)
        advance = 0
        for part in parts:
            old_glyphs[part].draw(TransformPen(pen, Offset(advance, 0)))
            advance += round(old_glyphs[part].width)
        outlines[name] = pen.getCharString()
        metrics[name] = (advance, 0)
    outlines["space"] = T2CharStringPen(None, None).getCharString()
    metrics["space"] = (UNITS_PER_EM // 3, 0)

    builder = FontBuilder(UNITS_PER_EM, isTTF=False)
    builder.updateHead(created=0, modified=0)  # so that every conversion gives the same bytes
    builder.font.recalcTimestamp = False
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({ord(" "): "space", **plan.characters})
    builder.setupCFF(source.stem, {}, outlines, {})
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=UNITS_PER_EM, descent=-UNITS_PER_EM // 2)
    builder.setupNameTable({"familyName": plan.family, "styleName": source.stem})
    builder.setupOS2()
    builder.setupPost()
    if plan.features:
        builder.addOpenTypeFeatures(plan.features)
    builder.save(target)


def _armenian(name: str, encoding: list[str]) -> FontPlan:
    """Plan the conversion of an ArmTeX font: which of its glyphs draws each Unicode character."""
    capitals = {code: f"Arm{letter}" for code, letter in enumerate(ARMENIAN, start=0x531)}
    small = {code: f"arm{letter}" for code, letter in enumerate(ARMENIAN, start=0x561)}
    others = {0x587: "armew", 0x589: "armfullstop", ord(","): "armcomma", ord("."): "armdot"}
    characters = capitals | small | others
    # The italic is the slanted book hand that most Armenian was printed in, so it is a family.
    # The other files have two letters for their design after "ar", as in "arssr10".
    family = "ArmTeXItalic" if name.endswith("i10") else f"ArmTeX{name[2:4]}"
    return FontPlan(family, {glyph: [glyph] for glyph in characters.values()}, characters)


def _mongolian(name: str, encoding: list[str]) -> FontPlan:
    """`encoding` has the name of the glyph at each of the TeX font's codes."""
    forms = ("init", "medi", "fina")  # OpenType's features for a letter's place in its word
    glyphs = {}
    for letter, shapes in MONGOLIAN.items():
        glyphs[f"u{letter:X}"] = [encoding[code] for code in shapes[0]]
        for form, codes in zip(forms, shapes, strict=True):
            glyphs[f"u{letter:X}.{form}"] = [encoding[code] for code in codes]
    rules = {
        form: [f"sub u{letter:X} by u{letter:X}.{form};" for letter in MONGOLIAN] for form in forms
    }
    rules["rlig"] = []  # required ligatures
    for consonant, ligatures in MONGOLIAN_LIGATURES.items():
        for vowel, code in ligatures.items():
            glyphs[f"ligature{code}"] = [encoding[code]]
            first = f"[u{consonant:X}.init u{consonant:X}.medi]"
            rules["rlig"].append(f"sub {first} u{vowel:X}.medi by ligature{code};")
    features = "languagesystem mong dflt;" + "".join(
        f"feature {tag} {{ {' '.join(lines)} }} {tag};" for tag, lines in rules.items()
    )
    return FontPlan("MonTeX", glyphs, {letter: f"u{letter:X}" for letter in MONGOLIAN}, features)


# By the folder that TeX Live keeps the fonts in
CONVERTERS: dict[str, Callable[[str, list[str]], FontPlan]] = {
    "armenian": _armenian,
    "montex": _mongolian,
}
