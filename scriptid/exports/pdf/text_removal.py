"""Takes the searchable text out of a PDF's page, which looks the same afterwards.

Invisible text is dropped. Text that is drawn, even if an image then covers it, stays, in a copy of
its font whose every character stands for a space. Other pages that share its parts do not change.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pikepdf
from pikepdf import ContentStreamInstruction, Dictionary, Name, Operator

from scriptid.exports.pdf.font import character_map

INVISIBLE = 3  # the text rendering mode of recognised text
DEEPEST_FORM = 16  # forms inside each other that are followed, since a form may draw itself
_SHOW_TEXT = {"Tj", "TJ"}
_NEXT_LINE = Operator("T*")
_NEXT_LINE_AND_SHOW_TEXT = {"'", '"'}


@dataclass(frozen=True)
class _TextState:
    """The part of the graphics state that decides what becomes of a text."""

    is_hidden: bool = False
    font: str | None = None


def remove_text(pdf: pikepdf.Pdf, sheet: pikepdf.Page, also_visible: bool) -> None:
    """Drop a sheet's invisible text. With `also_visible`, make its drawn text unsearchable too."""
    cleaner = _ContentCleaner(pdf, sheet.resources, _TextState(), also_visible, depth=0)
    sheet.Contents = pdf.make_stream(cleaner.clean(sheet.obj))
    sheet.Resources = cleaner.resources


class _ContentCleaner:
    """Rewrites the content of one sheet or form, which starts in `state`.

    It works on a copy of their `resources`, which the new content then needs.
    """

    def __init__(
        self, pdf: pikepdf.Pdf, resources: Any, state: _TextState, also_visible: bool, depth: int
    ) -> None:
        self._pdf = pdf
        self._also_visible = also_visible
        self._depth = depth
        self._state = state
        self._saved_states: list[_TextState] = []
        # By the name of their font
        self._visible_strings = defaultdict[str | None, set[bytes]](set)
        self._cleaned_forms: set[str] = set()
        self.resources = _copy(resources)
        self._forms = self.resources[Name.XObject] = _copy(self.resources.get(Name.XObject))
        self._fonts = self.resources[Name.Font] = _copy(self.resources.get(Name.Font))

    def clean(self, sheet_or_form: Any) -> bytes:
        """Return the new content stream."""
        kept = []
        for instruction in pikepdf.parse_content_stream(sheet_or_form):
            if (new_instruction := self._rewritten(instruction)) is not None:
                kept.append(new_instruction)
        if self._also_visible:
            for name, strings in self._visible_strings.items():
                if name is not None and isinstance(self._fonts.get(name), Dictionary):
                    self._fonts[name] = _font_of_spaces(self._pdf, self._fonts[name], strings)
        return pikepdf.unparse_content_stream(kept)

    def _rewritten(self, instruction: Any) -> Any:
        """Follow one instruction, and return it, or what takes its place, or None to drop it."""
        operator = str(instruction.operator)
        operands = [*instruction.operands]
        if operator not in _SHOW_TEXT and operator not in _NEXT_LINE_AND_SHOW_TEXT:
            self._follow(operator, operands)
        elif self._state.is_hidden:
            return None if operator in _SHOW_TEXT else ContentStreamInstruction([], _NEXT_LINE)
        elif operands:
            self._visible_strings[self._state.font].update(_strings(operands[-1]))
        return instruction

    def _follow(self, operator: str, operands: list[Any]) -> None:
        """Act on an instruction that shows no text, but may change the state or contain some."""
        match operator, operands:
            case "q", _:
                self._saved_states.append(self._state)
            case "Q", _ if self._saved_states:
                self._state = self._saved_states.pop()
            case "Tr", [mode]:
                self._state = replace(self._state, is_hidden=mode == INVISIBLE)
            case "Tf", [name, _]:
                self._state = replace(self._state, font=str(name))
            case "BDC", [_, Dictionary() as properties] if Name.ActualText in properties:
                if self._also_visible or self._state.is_hidden:
                    del properties[Name.ActualText]  # which viewers search in place of the letters
            case "Do", [Name() as name]:
                self._clean_form(name)

    def _clean_form(self, name: Name) -> None:
        """If this name is that of a form, and not an image, put a cleaned copy under it."""
        form = self._forms.get(name)
        if not _is_form(form) or self._depth >= DEEPEST_FORM or str(name) in self._cleaned_forms:
            return
        self._cleaned_forms.add(str(name))
        resources = form.get(Name.Resources, self.resources)
        inner = _ContentCleaner(
            self._pdf, resources, self._state, self._also_visible, self._depth + 1
        )
        self._forms[name] = _form_like(self._pdf, form, inner.clean(form), inner.resources)


def _copy(dictionary: Any) -> Any:
    """Return a shallow copy of a PDF dictionary, or an empty one in place of anything else."""
    return Dictionary(dict(dictionary.items()) if isinstance(dictionary, Dictionary) else {})


def _is_form(drawn: Any) -> bool:
    return isinstance(drawn, pikepdf.Stream) and drawn.get(Name.Subtype) == Name.Form


def _form_like(pdf: pikepdf.Pdf, form: Any, content: bytes, resources: Dictionary) -> Any:
    """Return a new form with this content and these resources, and all else as in `form`."""
    coding = "/Length", "/Filter", "/DecodeParms"
    entries = {name: value for name, value in form.items() if name not in coding}
    return pdf.make_stream(content, Dictionary(entries | {"/Resources": resources}))


def _strings(shown: Any) -> Iterator[bytes]:
    """Yield the strings in the operand of an instruction that shows text, without its spacing."""
    parts = shown if isinstance(shown, pikepdf.Array) else [shown]
    return (bytes(part) for part in parts if isinstance(part, pikepdf.String))


def _font_of_spaces(pdf: pikepdf.Pdf, font: Any, strings: set[bytes]) -> Any:
    """Return a copy of a font that draws as before, but whose codes in `strings` mean spaces."""
    if font.get(Name.Subtype) == Name.Type0:  # its codes have two bytes
        codes = {text[at : at + 2] for text in strings for at in range(0, len(text) - 1, 2)}
    else:
        codes = {bytes([code]) for text in strings for code in text}
    copy = _copy(font)
    copy.ToUnicode = pdf.make_stream(character_map(dict.fromkeys(sorted(codes), " ")))
    return pdf.make_indirect(copy)
