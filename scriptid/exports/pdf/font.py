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
EM, ADVANCE, ASCENT, DESCENT = 1000, 500, 800, -200
MOST_CODES = 0xFFFF
_CMAP_BLOCK = 100  # entries, as the standard allows
_CMAP_START = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def"""
_CMAP_END = "endcmap CMapName currentdict /CMap defineresource pop end end"


class InvisibleFont:
    """Gives each character a code when it is first met. Every code has the same glyph."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf, self._codes = pdf, dict[str, int]()
        self.object = pdf.make_indirect(Dictionary(Type=Name.Font, Subtype=Name.Type0))

    def encode(self, text: str) -> str:
        """Return text as the digits of a hexadecimal string."""
        codes = (self._codes.setdefault(letter, len(self._codes) + 1) for letter in text)
        return "".join(f"{min(code, MOST_CODES):04X}" for code in codes)

    def finish(self) -> None:
        pdf, name, program = self._pdf, Name(f"/{NAME}"), _program()
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=name,
            Flags=5,  # fixed pitch, symbolic
            FontBBox=[0, DESCENT, ADVANCE, ASCENT],
            ItalicAngle=0,
            Ascent=ASCENT,
            Descent=DESCENT,
            CapHeight=ASCENT,
            StemV=80,
            FontFile2=pdf.make_stream(program, Length1=len(program)),
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=name,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=pdf.make_indirect(descriptor),
            CIDToGIDMap=pdf.make_stream(b"\0\1" * (len(self._codes) + 1)),
            DW=ADVANCE,
        )
        self.object.BaseFont, self.object.Encoding = name, Name("/Identity-H")
        self.object.DescendantFonts = [pdf.make_indirect(glyphs)]
        letters = islice(self._codes.items(), MOST_CODES)
        texts = {code.to_bytes(2): letter for letter, code in letters}
        self.object.ToUnicode = pdf.make_stream(character_map(texts))


def character_map(texts: Mapping[bytes, str]) -> bytes:
    """Return the `ToUnicode` stream that gives each code of a font its text."""
    size = len(next(iter(texts), b"00"))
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
def _program() -> bytes:
    """The glyph is a diagonal without width: viewers take its box for the character's."""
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
    builder.save(sink := io.BytesIO())
    return sink.getvalue()
