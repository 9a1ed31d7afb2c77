"""The route table: which engine and model reads which script."""

import re
import shlex
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from scriptid import tables
from scriptid.errors import ScriptidError
from scriptid.scripts import parse_script, with_variants
from scriptid.storage import read_bytes
from scriptid.storage.store import Location

DEFAULT = Path(__file__).with_name("routes.toml")
INPUTS = "image", "images", "folder", "page"  # the ways in which a command is given its lines
PLACEHOLDER = re.compile(rf"\{{({'|'.join(INPUTS)}|output|model)\}}")
LONGEST_TIMEOUT = 86_400
_KINDS = {"script": str, "handwritten": bool, "vertical": bool, "engine": str, "package": str}


@dataclass(frozen=True)
class Route:
    engine: str
    model: tuple[str, ...] = ()  # other names for one model
    package: str | None = None
    script: str | None = None
    handwritten: bool | None = None
    vertical: bool | None = None
    command: tuple[str, ...] = ()  # a program and its arguments
    timeout: float = 600.0  # seconds for one page; a dense newspaper takes minutes

    @property
    def runner(self) -> str:
        """The name of the module in `engines` that would run it."""
        return "command" if self.command else self.engine

    @property
    def reaches_out(self) -> bool:
        """Whether it hands pages to something outside scriptid."""
        return bool(self.command)

    @property
    def is_stock(self) -> bool:
        """Whether it names Tesseract's model for a script, just as the default table does."""
        return self.runner == "tesseract" and self.model in _stock_models()

    @property
    def is_for_print(self) -> bool:
        """Tesseract reads handwriting only with a model that the user has routed it to."""
        return self.runner == "tesseract" and not self.handwritten

    @property
    def list_name(self) -> str:
        names = self.engine, *(model.rpartition("/")[2] for model in self.model[:1])
        return re.sub(r"[^\w-]", "_", "-".join(names))


REVIEW, NO_TEXT, FAILED = Route("review"), Route("no-text"), Route("failed")
HANDWRITING = Route("handwriting")


@dataclass(frozen=True)
class RouteTable:
    text: str
    review_below: float
    routes: tuple[Route, ...]

    @classmethod
    def load(cls, location: Location | None) -> Self:
        text = tables.text_of(read_bytes(location or DEFAULT, "route table"))
        return cls.parse(text, str(location))

    @classmethod
    def parse(cls, text: str, location: str = "that `ocr` remembers") -> Self:
        try:
            fields = tomllib.loads(text)
            below, listed = fields.pop("review_below", 0), fields.pop("routes", None)
            if fields or not isinstance(listed, list):
                raise ValueError("it must hold a list named routes, and else only review_below")
            if type(below) not in (int, float) or not 0 <= below <= 1:
                raise ValueError("review_below must be a number from 0 to 1")
            routes = tuple(_route(number, entry) for number, entry in enumerate(listed, 1))
        except (ValueError, ScriptidError) as error:
            raise ScriptidError(
                f"The route table {location} is not valid ({error}). "
                "Mend it, or say `--routes default`."
            ) from error
        return cls(text, below, routes)

    def find(self, script: str, handwritten: bool, vertical: bool) -> Route:
        for route in self.routes:
            fits = route.script is None or script in with_variants(route.script)
            if (
                fits
                and route.handwritten in (None, handwritten)
                and route.vertical in (None, vertical)
            ):
                return route
        return REVIEW

    def find_reader(self, script: str, handwritten: bool, vertical: bool) -> Route:
        """As `find`, but handwriting never takes one of Tesseract's models for print."""
        route = self.find(script, handwritten, vertical)
        return HANDWRITING if handwritten and route.is_for_print else route


@cache
def _stock_models() -> set[tuple[str, ...]]:
    return {route.model for route in RouteTable.load(None).routes}


def _route(number: int, entry: Any) -> Route:
    if not isinstance(entry, dict) or not entry.get("engine"):
        raise ValueError(f"route {number} names no engine")
    model = entry.pop("model", [])
    models = model if isinstance(model, list) else [model]
    if not all(isinstance(name, str) for name in models):
        raise ValueError(f"route {number}: model must be a name or a list of names")
    command, timeout = _command(number, entry), entry.pop("timeout", Route.timeout)
    if type(timeout) not in (int, float) or not 0 < timeout <= LONGEST_TIMEOUT:
        raise ValueError(f"route {number}: timeout must be in seconds, up to {LONGEST_TIMEOUT:,}")
    for key, value in entry.items():
        if key not in _KINDS:
            known = ", ".join(["model", *_KINDS, "command", "timeout"])
            raise ValueError(f"route {number} has {key}, and may have {known}")
        if not isinstance(value, _KINDS[key]):
            kind = "true or false" if _KINDS[key] is bool else "in quotes"
            raise ValueError(f"route {number}: {key} must be {kind}")
    entry["script"] = parse_script(entry["script"]) if "script" in entry else None
    entry["engine"] = entry["engine"].lower()
    route = Route(**entry, model=tuple(models), command=command, timeout=timeout)
    if route.runner == "tesseract" and not models:
        raise ValueError(f"route {number} names no model for Tesseract")
    if not models and any("{model}" in part for part in command):
        raise ValueError(f"route {number} has {{model}} in its command, and names no model")
    return route


def _command(number: int, entry: dict[str, Any]) -> tuple[str, ...]:
    if (given := entry.pop("command", None)) is None:
        if entry["engine"] == "command":
            raise ValueError(f"route {number} has no command")
        return ()
    parts = shlex.split(given) if isinstance(given, str) else given
    if not isinstance(parts, list) or not all(isinstance(part, str) for part in parts):
        raise ValueError(f"route {number}: command must be a list of arguments in quotes")
    used = {name for part in parts for name in PLACEHOLDER.findall(part)}
    if len(used & {*INPUTS}) != 1:
        names = ", ".join(f"{{{name}}}" for name in INPUTS)
        raise ValueError(f"route {number}: command must take its input as one of {names}")
    if "images" in used and "{images}" not in parts:
        raise ValueError(f"route {number}: {{images}} must be a whole argument")
    return tuple(parts)
