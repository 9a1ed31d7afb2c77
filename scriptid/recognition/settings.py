"""The options that `ocr` remembers, as `index` remembers its model.

They lie in the index, and in OUT for an index that is read-only. An option that was given with
`--document` is remembered for those documents alone.
"""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

from scriptid.errors import ScriptidError, UsageError
from scriptid.exports.catalogue.records import catalogued_languages
from scriptid.exports.target import Target
from scriptid.patterns import matches
from scriptid.recognition import trust
from scriptid.recognition.options import OcrOptions, split
from scriptid.recognition.reading.languages import language_named
from scriptid.recognition.routes import RouteTable
from scriptid.storage import absolute
from scriptid.storage.names import OWN_FOLDER
from scriptid.storage.urls import is_web

FILE = "ocr.json"


@dataclass(frozen=True)
class StoredOption:
    """One option, as a run was given it."""

    option: str  # routes, languages, catalogue or min-confidence
    given: str  # as the command line had it
    # The route table's text, the languages' codes, each document's languages, or a number. None
    # undoes the option.
    value: Any
    documents: Sequence[str] | None  # the patterns of the documents that it is for
    time: float
    match: str | None = None  # the field by which a catalogue names its documents

    @property
    def routes(self) -> str | None:
        """The text of its route table, if it names one."""
        return self.value if self.option == "routes" else None

    def covers(self, document: str) -> bool:
        return self.documents is None or matches(document, self.documents)

    def __str__(self) -> str:
        scope = "".join(f" --document {pattern}" for pattern in self.documents or ())
        return f"--{self.option} {self.given}{scope}"


@dataclass(frozen=True)
class DocumentSettings:
    """How one document is read."""

    table: RouteTable
    languages: tuple[str, ...]
    is_chosen: bool  # some option for reading applies to it, if only one that asks for the default
    min_confidence: float | None = None


@dataclass(frozen=True)
class Settings:
    """The options that are in force. Of two that cover a document, the later one holds."""

    earlier: Sequence[StoredOption]  # of earlier runs, from the oldest to the latest
    new: Sequence[StoredOption]  # of this run

    @classmethod
    def load(cls, options: OcrOptions, target: Target) -> Self:
        """Join this run's options to those that the index and OUT remember."""
        new = _given_options(options, target.patterns)
        in_out = _parse(target.folder.read(f"{OWN_FOLDER}/{FILE}"), f"{target.out}/{OWN_FOLDER}")
        in_index = _parse(target.store.read(FILE), target.index)
        known = {(each.time, each.option): each for each in [*in_index, *in_out]}
        kept = _in_force([*(known[key] for key in sorted(known)), *new])
        earlier = [each for each in kept if each not in new]
        for each in earlier:
            if each not in in_out and not _is_overruled(each, new):
                _require_trusted(each, target.index)
        earlier = [
            each if _is_overruled(each, new) else _renewed(each, target.index) for each in earlier
        ]
        return cls(earlier, new)

    def save(self, target: Target) -> None:
        """Write the options to the index, unless that is read-only, and to OUT."""
        if not (stored := [*self.earlier, *self.new]):
            return
        for each in self.new:
            if each.routes:
                trust.grant(each.routes)
        data = json.dumps([*map(asdict, stored)], indent=2).encode()
        if target.store.read(FILE) != data:
            with suppress(ScriptidError):  # it is read-only
                target.store.write(FILE, data)
        # A later run trusts what OUT has.
        data = json.dumps([asdict(each) for each in stored if self._may_go_in_out(each)]).encode()
        if target.folder.read(f"{OWN_FOLDER}/{FILE}") != data:
            target.folder.write(f"{OWN_FOLDER}/{FILE}", data)

    def _may_go_in_out(self, option: StoredOption) -> bool:
        """`load` does not check the routes that this run overrules, so they may be untrusted."""
        was_checked = option in self.new or not _is_overruled(option, self.new)
        return was_checked or _is_trusted(option)

    @property
    def remembered(self) -> list[str]:
        """The earlier runs' options that apply, as they were typed."""
        return [str(each) for each in self.earlier if each.value is not None]

    @cached_property
    def tables(self) -> Mapping[str | None, RouteTable]:
        """Each route table that some document may have, by its text. None is the default's."""
        stored = [each for each in (*self.earlier, *self.new) if each.option == "routes"]
        texts = [each.value for each in stored]
        if all(each.documents is not None for each in stored):
            texts.append(None)
        return {text: RouteTable.parse(text) if text else RouteTable.load(None) for text in texts}

    def of(self, document: str) -> DocumentSettings:
        stored = [*self.earlier, *self.new]
        chosen = {each.option: each.value for each in stored if each.covers(document)}
        languages = chosen.get("languages") or (chosen.get("catalogue") or {}).get(document, ())
        min_confidence = chosen.pop("min-confidence", None)
        table = self.tables[chosen.get("routes")]
        return DocumentSettings(table, tuple(languages), bool(chosen), min_confidence)


def _given_options(options: OcrOptions, patterns: Sequence[str] | None) -> list[StoredOption]:
    """Return the options that this run was given, with a copy of each file that they name."""
    values: dict[str, tuple[str, Any]] = {}  # what was typed, and what it stands for
    if (routes := options.routes) == "default":
        values["routes"] = "default", None
    elif routes:
        values["routes"] = absolute(str(routes)), RouteTable.load(routes).text
    if names := split(options.languages):
        values["languages"] = ",".join(names), None if names == ("auto",) else _codes(names)
    if (catalogue := options.catalogue) == "none":
        values["catalogue"] = "none", None
    elif catalogue:
        found = catalogued_languages(options.index, catalogue, options.match)
        if not found:
            raise ScriptidError(
                f"No record of {catalogue} gives a language for a document of this index. "
                "Name the field or column that has the documents' names with --match."
            )
        values["catalogue"] = absolute(str(catalogue)), found
        # Languages that were given earlier would overrule it.
        values.setdefault("languages", ("auto", None))
    if (least := options.min_confidence) is not None:
        values["min-confidence"] = str(least), None if least == "auto" else float(least)
    return [
        StoredOption(
            option=name,
            given=given,
            value=value,
            documents=None if patterns is None else [*patterns],
            time=time.time(),
            match=options.match if name == "catalogue" else None,
        )
        for name, (given, value) in values.items()
    ]


def _renewed(option: StoredOption, index: str) -> StoredOption:
    """Read a catalogue again, for the documents that are new. If it has gone, the copy serves."""
    if option.option == "catalogue" and option.value and not is_web(option.given):
        with suppress(ScriptidError, OSError):
            found = catalogued_languages(index, option.given, option.match)
            return replace(option, value=option.value | found)
    return option


def _codes(names: Sequence[str]) -> list[str]:
    codes = {name: language_named(name) for name in names}
    if unknown := [name for name, code in codes.items() if not code]:
        raise UsageError(
            f"There is no language {unknown[0]!r}. "
            "Use ISO 639 codes or English names, such as hin,eng."
        )
    return [*dict.fromkeys(map(str, codes.values()))]


def _in_force(stored: Sequence[StoredOption]) -> list[StoredOption]:
    """Leave out each option that was given again later, for the same documents or for all."""
    return [
        each
        for number, each in enumerate(stored, 1)
        if not any(
            later.option == each.option and later.documents in (None, each.documents)
            for later in stored[number:]
        )
    ]


def _is_overruled(earlier: StoredOption, new: Sequence[StoredOption]) -> bool:
    """Say whether this run was given the same option, which then covers all its documents."""
    return any(each.option == earlier.option for each in new)


def _parse(data: bytes | None, place: str) -> list[StoredOption]:
    try:
        return [StoredOption(**fields) for fields in json.loads(data or b"[]")]
    except (ValueError, TypeError) as error:
        raise ScriptidError(
            f"{place}/{FILE} is damaged. Delete it, and give `ocr` its options again."
        ) from error


def _require_trusted(option: StoredOption, index: str) -> None:
    if not _is_trusted(option):
        raise ScriptidError(
            f"The index remembers the routes of {option.given}, which run other programs or send "
            "pages to a server, and you have not used them here before. Name them with --routes, "
            f"or say `--routes default`. {index}/{FILE} has a copy."
        )


def _is_trusted(option: StoredOption) -> bool:
    return not option.routes or trust.is_trusted(option.routes)
