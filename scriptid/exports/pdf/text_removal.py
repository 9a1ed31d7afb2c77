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
DEEPEST = 16  # forms inside each other


@dataclass(frozen=True)
class _State:
    is_hidden: bool = False
    font: str | None = None


def remove_text(pdf: pikepdf.Pdf, sheet: pikepdf.Page, also_visible: bool) -> None:
    content, resources = _cleared(pdf, sheet.obj, sheet.resources, _State(), also_visible, 0)
    sheet.Contents = pdf.make_stream(content)
    sheet.Resources = resources


def _cleared(
    pdf: pikepdf.Pdf, holder: Any, inherited: Any, state: _State, also_visible: bool, depth: int
) -> tuple[bytes, Dictionary]:
    """Return new content and resources for a page or a form."""
    resources = _copy(holder.get(Name.Resources, inherited))
    forms = resources[Name.XObject] = _copy(resources.get(Name.XObject))
    fonts = resources[Name.Font] = _copy(resources.get(Name.Font))
    drawn = defaultdict[str | None, set[bytes]](set)  # the strings in each font
    kept: list[Any] = []
    saved = []
    cleared_forms = set()
    for step in pikepdf.parse_content_stream(holder):
        match str(step.operator), [*step.operands]:
            case "q", _:
                saved.append(state)
            case "Q", _ if saved:
                state = saved.pop()
            case "Tr", [mode]:
                state = replace(state, is_hidden=mode == INVISIBLE)
            case "Tf", [name, _]:
                state = replace(state, font=str(name))
            case "BDC", [_, Dictionary() as about] if Name.ActualText in about and (
                also_visible or state.is_hidden
            ):
                del about[Name.ActualText]
            case "Do", [Name() as name] if _is_form(forms.get(name)) and depth < DEEPEST:
                if str(name) not in cleared_forms:
                    cleared_forms.add(str(name))
                    form = forms[name]
                    content, own = _cleared(pdf, form, resources, state, also_visible, depth + 1)
                    forms[name] = _form_like(pdf, form, content, own)
            case (("Tj" | "TJ"), _) if state.is_hidden:
                continue
            case (("'" | '"'), _) if state.is_hidden:  # these also move to the next line
                step = ContentStreamInstruction([], Operator("T*"))
            case (("Tj" | "TJ" | "'" | '"'), [*_, shown]):
                drawn[state.font].update(_strings(shown))
        kept.append(step)
    for font, strings in drawn.items() if also_visible else ():
        if font is not None and isinstance(fonts.get(font), Dictionary):
            fonts[font] = _spelling_spaces(pdf, fonts[font], strings)
    return pikepdf.unparse_content_stream(kept), resources


def _copy(dictionary: Any) -> Any:
    return Dictionary(dict(dictionary.items()) if isinstance(dictionary, Dictionary) else {})


def _is_form(drawn: Any) -> bool:
    return isinstance(drawn, pikepdf.Stream) and drawn.get(Name.Subtype) == Name.Form


def _form_like(pdf: pikepdf.Pdf, form: Any, content: bytes, resources: Dictionary) -> Any:
    coding = "/Length", "/Filter", "/DecodeParms"
    entries = {name: value for name, value in form.items() if name not in coding}
    return pdf.make_stream(content, Dictionary(entries | {"/Resources": resources}))


def _strings(shown: Any) -> Iterator[bytes]:
    parts = shown if isinstance(shown, pikepdf.Array) else [shown]
    return (bytes(part) for part in parts if isinstance(part, pikepdf.String))


def _spelling_spaces(pdf: pikepdf.Pdf, font: Any, strings: set[bytes]) -> Any:
    if font.get(Name.Subtype) == Name.Type0:
        codes = {text[at : at + 2] for text in strings for at in range(0, len(text) - 1, 2)}
    else:
        codes = {bytes([code]) for text in strings for code in text}
    copy = _copy(font)
    copy.ToUnicode = pdf.make_stream(character_map(dict.fromkeys(sorted(codes), " ")))
    return pdf.make_indirect(copy)
