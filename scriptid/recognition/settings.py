"""The options that `ocr` remembers, as `index` remembers its model.

They lie in the index, and in OUT for an index that is read-only. An option that was given with
`--document` is remembered for those documents alone.
"""

import json
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from scriptid.archive.references import digest
from scriptid.errors import ScriptidError, UsageError
from scriptid.exports.catalogue.records import catalogued_languages
from scriptid.exports.target import Target
from scriptid.patterns import matches
from scriptid.recognition.options import OcrOptions, split
from scriptid.recognition.reading.languages import language_named
from scriptid.recognition.routes import RouteTable
from scriptid.storage import absolute
from scriptid.storage.names import OWN_FOLDER
from scriptid.storage.urls import is_web

FILE = "ocr.json"


@dataclass(frozen=True)
class Choice:
    """One option, as a run was given it."""

    option: str  # routes, languages, catalogue or min-confidence
    given: str  # as the command line had it
    # The route table's text, the languages' codes, each document's languages, or a number. None
    # undoes the option.
    value: Any
    documents: Sequence[str] | None  # the patterns of the documents that it is for
    time: float
    match: str | None = None  # the field by which a catalogue names its documents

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
    earlier: Sequence[Choice]  # from the oldest to the latest
    new: Sequence[Choice]

    @classmethod
    def load(cls, options: OcrOptions, target: Target) -> Self:
        new = _choices(options, target.patterns)
        in_out = _parse(target.folder.read(f"{OWN_FOLDER}/{FILE}"), f"{target.out}/{OWN_FOLDER}")
        in_index = _parse(target.store.read(FILE), target.index)
        known = {(choice.time, choice.option): choice for choice in [*in_index, *in_out]}
        kept = _in_force([*(known[key] for key in sorted(known)), *new])
        earlier = [choice for choice in kept if choice not in new]
        for choice in earlier:
            if choice not in in_out and not _is_overruled(choice, new):
                _require_trusted(choice, target.index)
        earlier = [
            choice if _is_overruled(choice, new) else _renewed(choice, target.index)
            for choice in earlier
        ]
        return cls(earlier, new)

    def save(self, target: Target) -> None:
        if not (choices := [*self.earlier, *self.new]):
            return
        for choice in self.new:
            _trust(choice)
        data = json.dumps([*map(asdict, choices)], indent=2).encode()
        if target.store.read(FILE) != data:
            with suppress(ScriptidError):  # it is read-only
                target.store.write(FILE, data)
        # A later run trusts what OUT has.
        data = json.dumps([asdict(c) for c in choices if self._may_keep(c)]).encode()
        if target.folder.read(f"{OWN_FOLDER}/{FILE}") != data:
            target.folder.write(f"{OWN_FOLDER}/{FILE}", data)

    def _may_keep(self, choice: Choice) -> bool:
        is_unchecked = choice in self.earlier and _is_overruled(choice, self.new)
        return not is_unchecked or _is_trusted(choice)

    @property
    def remembered(self) -> list[str]:
        """The earlier runs' options that apply, as they were typed."""
        return [str(choice) for choice in self.earlier if choice.value is not None]

    @cached_property
    def tables(self) -> Mapping[str | None, RouteTable]:
        """Each route table that some document may have, by its text. None is the default's."""
        choices = [choice for choice in (*self.earlier, *self.new) if choice.option == "routes"]
        texts = [choice.value for choice in choices]
        if all(choice.documents is not None for choice in choices):
            texts.append(None)
        return {text: RouteTable.parse(text) if text else RouteTable.load(None) for text in texts}

    def of(self, document: str) -> DocumentSettings:
        chosen = {c.option: c.value for c in (*self.earlier, *self.new) if c.covers(document)}
        languages = chosen.get("languages") or (chosen.get("catalogue") or {}).get(document, ())
        min_confidence = chosen.pop("min-confidence", None)
        table = self.tables[chosen.get("routes")]
        return DocumentSettings(table, tuple(languages), bool(chosen), min_confidence)


def _choices(options: OcrOptions, patterns: Sequence[str] | None) -> list[Choice]:
    """Return the options that this run was given, with a copy of each file that they name."""
    values: dict[str, tuple[str, Any]] = {}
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
    documents = None if patterns is None else [*patterns]
    return [
        Choice(name, *value, documents, time.time(), options.match if name == "catalogue" else None)
        for name, value in values.items()
    ]


def _renewed(choice: Choice, index: str) -> Choice:
    """Read a catalogue again, for the documents that are new. If it has gone, the copy serves."""
    if choice.option == "catalogue" and choice.value and not is_web(choice.given):
        with suppress(ScriptidError, OSError):
            found = catalogued_languages(index, choice.given, choice.match)
            return replace(choice, value=choice.value | found)
    return choice


def _codes(names: Sequence[str]) -> list[str]:
    codes = {name: language_named(name) for name in names}
    if unknown := [name for name, code in codes.items() if not code]:
        raise UsageError(
            f"There is no language {unknown[0]!r}. "
            "Use ISO 639 codes or English names, such as hin,eng."
        )
    return [*dict.fromkeys(map(str, codes.values()))]


def _in_force(choices: Sequence[Choice]) -> list[Choice]:
    """Leave out each choice that a later one has made again, for the same documents or for all."""
    return [
        choice
        for number, choice in enumerate(choices, 1)
        if not any(
            later.option == choice.option and later.documents in (None, choice.documents)
            for later in choices[number:]
        )
    ]


def _is_overruled(choice: Choice, new: Sequence[Choice]) -> bool:
    """A run's own option covers all the documents that the run is of."""
    return any(own.option == choice.option for own in new)


def _parse(data: bytes | None, place: str) -> list[Choice]:
    try:
        return [Choice(**fields) for fields in json.loads(data or b"[]")]
    except (ValueError, TypeError) as error:
        raise ScriptidError(
            f"{place}/{FILE} is damaged. Delete it, and give `ocr` its options again."
        ) from error


def _require_trusted(choice: Choice, index: str) -> None:
    """An index may come from anybody, so it alone must not run a program or send a page away."""
    if not _is_trusted(choice):
        raise ScriptidError(
            f"The index remembers the routes of {choice.given}, which run other programs or send "
            "pages to a server, and you have not used them here before. Name them with --routes, "
            f"or say `--routes default`. {index}/{FILE} has a copy."
        )


def _is_trusted(choice: Choice) -> bool:
    return not _reaches_out(choice) or _trust_mark(choice).exists()


def _trust(choice: Choice) -> None:
    if _reaches_out(choice):
        with suppress(OSError):
            _trust_mark(choice).parent.mkdir(parents=True, exist_ok=True)
            _trust_mark(choice).touch()


def _reaches_out(choice: Choice) -> bool:
    if choice.option != "routes" or not choice.value:
        return False
    return any(route.reaches_out for route in RouteTable.parse(choice.value).routes)


def _trust_mark(choice: Choice) -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(cache, "scriptid", "routes", digest([choice.value]))
