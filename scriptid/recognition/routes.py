"""The route table: which engine and model reads which script."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from scriptid import tables
from scriptid.errors import ScriptidError
from scriptid.scripts import parse_script, with_variants
from scriptid.storage import read_bytes
from scriptid.storage.store import Location

DEFAULT = Path(__file__).with_name("routes.toml")
_KINDS = {"script": str, "handwritten": bool, "vertical": bool, "engine": str, "package": str}


@dataclass(frozen=True)
class Route:
    engine: str
    model: tuple[str, ...] = ()  # other names for one model
    package: str | None = None
    script: str | None = None
    handwritten: bool | None = None
    vertical: bool | None = None

    @property
    def list_name(self) -> str:
        names = self.engine, *(model.rpartition("/")[2] for model in self.model[:1])
        return re.sub(r"[^\w-]", "_", "-".join(names))


REVIEW, NO_TEXT, FAILED = Route("review"), Route("no-text"), Route("failed")


@dataclass(frozen=True)
class RouteTable:
    text: str
    review_below: float
    routes: tuple[Route, ...]

    @classmethod
    def load(cls, location: Location | None) -> Self:
        data = read_bytes(location or DEFAULT, "route table")
        try:
            fields = tomllib.loads(text := tables.text_of(data))
            below, listed = fields.pop("review_below", 0), fields.pop("routes", None)
            if fields or not isinstance(listed, list):
                raise ValueError("it must hold a list named routes, and else only review_below")
            if type(below) not in (int, float) or not 0 <= below <= 1:
                raise ValueError("review_below must be a number from 0 to 1")
            routes = tuple(_route(number, entry) for number, entry in enumerate(listed, 1))
        except (ValueError, ScriptidError) as error:
            raise ScriptidError(
                f"The route table {location} is not valid ({error}). "
                "Mend it, or leave --routes out."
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


def _route(number: int, entry: Any) -> Route:
    if not isinstance(entry, dict) or not entry.get("engine"):
        raise ValueError(f"route {number} names no engine")
    model = entry.pop("model", [])
    models = model if isinstance(model, list) else [model]
    if not all(isinstance(name, str) for name in models):
        raise ValueError(f"route {number}: model must be a name or a list of names")
    for key, value in entry.items():
        if key not in _KINDS:
            raise ValueError(f"route {number} has {key}, and may have model, {', '.join(_KINDS)}")
        if not isinstance(value, _KINDS[key]):
            kind = "true or false" if _KINDS[key] is bool else "in quotes"
            raise ValueError(f"route {number}: {key} must be {kind}")
    entry["script"] = parse_script(entry["script"]) if "script" in entry else None
    entry["engine"] = entry["engine"].lower()
    route = Route(**entry, model=tuple(models))
    if route.engine == "tesseract" and not models:
        raise ValueError(f"route {number} names no model for Tesseract")
    return route
