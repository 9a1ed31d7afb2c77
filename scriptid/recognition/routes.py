"""The route table: which engine and model reads which script."""

import re
import shlex
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from scriptid import tables
from scriptid.archive.references import digest
from scriptid.errors import ScriptidError
from scriptid.scripts import parse_script, with_variants
from scriptid.storage import read_bytes
from scriptid.storage.store import Location
from scriptid.transcripts import SERVER_ENGINE

DEFAULT = Path(__file__).with_name("routes.toml")
INPUTS = "image", "images", "folder", "page"  # the ways in which a command is given its lines
PLACEHOLDER = re.compile(rf"\{{({'|'.join(INPUTS)}|output|model)\}}")
LONGEST_TIMEOUT = 86_400  # seconds
USUAL_MAX_PAGES = 1_000  # that one run sends to a server
# The name of an environment variable. A key that was typed in its place is long, or mixes cases.
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*|[a-z_][a-z0-9_]{0,23}")
# The keys of a route that have one plain type
_SERVER_KEYS = {"url": str, "api_key_env": str, "prompt": str, "max_tokens": int}
_PLAIN_KEYS = {
    "script": str,
    "handwritten": bool,
    "vertical": bool,
    "unreadable": bool,
    "engine": str,
    "package": str,
    "max_pages": int,
    **_SERVER_KEYS,
}
_TYPES_IN_WORDS = {str: "in quotes", bool: "true or false", int: "a whole number"}


@dataclass(frozen=True)
class Route:
    """One entry of the table. `routes.toml` describes the fields."""

    engine: str
    model: tuple[str, ...] = ()  # other names for one model
    package: str | None = None
    script: str | None = None
    handwritten: bool | None = None
    vertical: bool | None = None
    command: tuple[str, ...] = ()  # a program and its arguments
    timeout: float = 600.0  # seconds for one page; a dense newspaper takes minutes
    unreadable: bool = False  # it gets only the pages that another route read too badly
    max_pages: int | None = None  # that one run sends on to it
    url: str | None = None
    api_key_env: str | None = None  # the name of the variable that has the server's key
    prompt: str | None = None
    max_tokens: int | None = None

    def fits(self, script: str, handwritten: bool, vertical: bool) -> bool:
        return (
            (self.script is None or script in with_variants(self.script))
            and self.handwritten in (None, handwritten)
            and self.vertical in (None, vertical)
        )

    @property
    def is_server(self) -> bool:
        return self.url is not None

    @property
    def name(self) -> str:
        """What messages call it."""
        return f"{self.model[0]} at {self.url}" if self.is_server else self.list_name

    @cached_property
    def reader(self) -> str:
        """A digest of what decides its answers. A server's address is no part of that."""
        return digest([self.engine, self.model, self.command, self.prompt, self.max_tokens])

    @property
    def runner(self) -> str:
        """The name of the module in `engines` that would run it."""
        return "command" if self.command else self.engine

    @property
    def reaches_out(self) -> bool:
        """Whether it hands pages to something outside scriptid."""
        return bool(self.command) or self.is_server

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
        """The name of its work list, such as `tesseract-Latin`."""
        names = [self.engine]
        if self.model:
            names.append(self.model[0].rpartition("/")[2])
        return re.sub(r"[^\w-]", "_", "-".join(names))


# No engine runs these two. They name the work lists of what `ocr` leaves out.
REVIEW = Route("review")
HANDWRITING = Route("handwriting")


@dataclass(frozen=True)
class RouteTable:
    text: str  # the TOML that it was parsed from
    review_below: float
    routes: tuple[Route, ...]
    has_hands_as_print: bool = False  # Tesseract's models for print may be given handwriting

    @classmethod
    def load(cls, location: Location | None) -> Self:
        """Read a table's file, or the default table for None."""
        text = tables.text_of(read_bytes(location or DEFAULT, "route table"))
        return cls.parse(text, str(location))

    @classmethod
    def parse(cls, text: str, location: str = "that `ocr` remembers") -> Self:
        try:
            fields = tomllib.loads(text)
            below = fields.pop("review_below", 0)
            listed = fields.pop("routes", None)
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
        """Return the first route that fits a line, leaving aside those for unreadable pages."""
        fitting = (route for route in self.routes if route.fits(script, handwritten, vertical))
        return next((route for route in fitting if not route.unreadable), REVIEW)

    def find_reader(self, script: str, handwritten: bool, vertical: bool) -> Route:
        """As `find`, but handwriting never takes one of Tesseract's models for print."""
        route = self.find(script, handwritten, vertical)
        is_refused = handwritten and route.is_for_print and not self.has_hands_as_print
        return HANDWRITING if is_refused else route

    def for_unreadable(self, script: str, handwritten: bool, vertical: bool) -> list[Route]:
        """Return the routes that get such a page in turn, until one has read it."""
        routes = (route for route in self.routes if route.unreadable)
        return [route for route in routes if route.fits(script, handwritten, vertical)]

    @cached_property
    def sends_on(self) -> bool:
        """Whether any page may go to a server, or to a second route."""
        return any(route.unreadable or route.is_server for route in self.routes)

    def with_hands_as_print(self, engines: Collection[str]) -> Self:
        """Return the table in which handwriting that no engine reads takes the routes of print."""
        routes = tuple(
            route
            for route in self.routes
            if not route.handwritten or route.is_server or route.runner in engines
        )
        return replace(self, routes=routes, has_hands_as_print=True)

    def with_only(self, route: Route) -> Self:
        """Return the table that gives every line to one route."""
        for_all = replace(route, script=None, handwritten=None, vertical=None, unreadable=False)
        return replace(self, routes=(for_all,), has_hands_as_print=True)


@cache
def _stock_models() -> set[tuple[str, ...]]:
    return {route.model for route in RouteTable.load(None).routes}


def _route(number: int, entry: Any) -> Route:
    """Return the route for an entry of the file, or raise a `ValueError` that names the fault."""
    if not isinstance(entry, dict) or not entry.get("engine"):
        raise ValueError(f"route {number} names no engine")
    model = entry.pop("model", [])
    models = model if isinstance(model, list) else [model]
    if not all(isinstance(name, str) for name in models):
        raise ValueError(f"route {number}: model must be a name or a list of names")
    command = _command(number, entry)
    timeout = entry.pop("timeout", Route.timeout)
    if type(timeout) not in (int, float) or not 0 < timeout <= LONGEST_TIMEOUT:
        raise ValueError(f"route {number}: timeout must be in seconds, up to {LONGEST_TIMEOUT:,}")
    _check_plain_keys(number, entry)
    entry["script"] = parse_script(entry["script"]) if "script" in entry else None
    entry["engine"] = entry["engine"].lower()
    route = Route(**entry, model=tuple(models), command=command, timeout=timeout)
    if route.runner == SERVER_ENGINE:
        return _server_route(number, route)
    _check_local_route(number, route)
    return route


def _check_plain_keys(number: int, entry: dict[str, Any]) -> None:
    for key, value in entry.items():
        if key not in _PLAIN_KEYS:
            known = ", ".join(["model", *_PLAIN_KEYS, "command", "timeout"])
            raise ValueError(f"route {number} has {key}, and may have {known}")
        if type(value) is not _PLAIN_KEYS[key] or (isinstance(value, int) and value < 0):
            raise ValueError(f"route {number}: {key} must be {_TYPES_IN_WORDS[_PLAIN_KEYS[key]]}")


def _check_local_route(number: int, route: Route) -> None:
    if misplaced := [key for key in _SERVER_KEYS if getattr(route, key) is not None]:
        raise ValueError(f'route {number}: {min(misplaced)} goes with engine = "{SERVER_ENGINE}"')
    if route.max_pages is not None and not route.unreadable:
        raise ValueError(f"route {number}: max_pages goes with unreadable = true, or a server")
    if route.runner == "tesseract" and not route.model:
        raise ValueError(f"route {number} names no model for Tesseract")
    if not route.model and any("{model}" in part for part in route.command):
        raise ValueError(f"route {number} has {{model}} in its command, and names no model")


def _server_route(number: int, route: Route) -> Route:
    """Check a server's route, and return it with a plain URL and a `max_pages`.

    No message repeats a value, since a key may have been typed in the wrong place.
    """
    url = (route.url or "").strip().rstrip("/").removesuffix("/chat/completions")
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"route {number} needs a url, such as http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError(
            f"route {number}: its url may have no password or query. "
            "Put a key in a variable, and name that with api_key_env"
        )
    if len(route.model) != 1:
        raise ValueError(f"route {number} needs the name of one model")
    if route.api_key_env is not None and not _VARIABLE.fullmatch(route.api_key_env):
        raise ValueError(
            f"route {number}: api_key_env is the name of a variable, such as OPENAI_API_KEY, "
            "and not the key itself"
        )
    max_pages = USUAL_MAX_PAGES if route.max_pages is None else route.max_pages
    return replace(route, url=url, max_pages=max_pages)


def _command(number: int, entry: dict[str, Any]) -> tuple[str, ...]:
    """Take the command out of an entry, and check its placeholders."""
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
