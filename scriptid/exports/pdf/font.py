"""A font that draws nothing, and so can stand for the characters of every script."""

import io
from collections.abc import Mapping
from functools import cache
from itertools import islice

import pikepdf
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from pikepdf import Dictionary, Name

NAME = "ScriptidInvisible"
# The metrics of its one glyph, in font units
EM = 1000
ADVANCE = 500
ASCENT = 800
DESCENT = -200
MOST_CODES = 0xFFFF  # as a code has two bytes
_FIXED_PITCH_AND_SYMBOLIC = 0b101  # a font descriptor's flags
_GLYPH_ID = b"\0\1"  # of the one glyph, which comes after .notdef
_CMAP_BLOCK = 100  # entries, as the standard allows
_CMAP_START = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def"""
_CMAP_END = "endcmap CMapName currentdict /CMap defineresource pop end end"


class InvisibleFont:
    """Gives each character a code when it is first met. Every code has the same glyph."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf = pdf
        self._codes: dict[str, int] = {}  # by character, counted from 1
        # Sheets refer to this at once. `finish` fills it in, when all characters are known.
        self.object = pdf.make_indirect(Dictionary(Type=Name.Font, Subtype=Name.Type0))

    def encode(self, text: str) -> str:
        """Return a text's codes as the digits of a hexadecimal string."""
        codes = (self._codes.setdefault(letter, len(self._codes) + 1) for letter in text)
        return "".join(f"{min(code, MOST_CODES):04X}" for code in codes)

    def finish(self) -> None:
        """Embed the font, with the map by which viewers turn its codes back into text."""
        pdf = self._pdf
        name = Name(f"/{NAME}")
        program = _truetype_file()
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=name,
            Flags=_FIXED_PITCH_AND_SYMBOLIC,
            FontBBox=[0, DESCENT, ADVANCE, ASCENT],
            ItalicAngle=0,
            Ascent=ASCENT,
            Descent=DESCENT,
            CapHeight=ASCENT,
            StemV=80,  # required, though nothing is drawn
            FontFile2=pdf.make_stream(program, Length1=len(program)),
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=name,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=pdf.make_indirect(descriptor),
            CIDToGIDMap=pdf.make_stream(_GLYPH_ID * (len(self._codes) + 1)),
            DW=ADVANCE,
        )
        self.object.BaseFont = name
        self.object.Encoding = Name("/Identity-H")
        self.object.DescendantFonts = [pdf.make_indirect(glyphs)]
        letters = islice(self._codes.items(), MOST_CODES)
        texts = {code.to_bytes(2): letter for letter, code in letters}
        self.object.ToUnicode = pdf.make_stream(character_map(texts))


def character_map(texts: Mapping[bytes, str]) -> bytes:
    """Return the `ToUnicode` stream that gives each code of a font its text."""
    size = len(next(iter(texts))) if texts else 2  # bytes, which is the same for every code
    lines = [
        _CMAP_START,
        f"1 begincodespacerange <{'00' * size}> <{'FF' * size}> endcodespacerange",
    ]
    pairs = iter(texts.items())
    while block := [*islice(pairs, _CMAP_BLOCK)]:
        entries = (f"<{code.hex()}> <{text.encode('utf-16-be').hex()}>" for code, text in block)
        lines += [f"{len(block)} beginbfchar", *entries, "endbfchar"]
    return "\n".join([*lines, _CMAP_END]).encode()


@cache
def _truetype_file() -> bytes:
    """Return a TrueType font whose one glyph is a diagonal line with no width.

    That draws nothing, but has a box, which viewers highlight as the character's.
    """
    pen = TTGlyphPen(None)
    pen.moveTo((0, DESCENT))
    pen.lineTo((ADVANCE, ASCENT))
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "blank": pen.glyph()}
    builder = FontBuilder(EM)
    builder.setupGlyphOrder([*glyphs])
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (ADVANCE, 0)))
    builder.setupHorizontalHeader(ascent=ASCENT, descent=DESCENT)
    builder.setupNameTable({"familyName": NAME, "styleName": "Regular", "psName": NAME})
    builder.setupPost()
    sink = io.BytesIO()
    builder.save(sink)
    return sink.getvalue()
