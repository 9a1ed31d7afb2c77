"""What a query may ask of its rows, and the SQL for each."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from scriptid.errors import UsageError
from scriptid.index.sql import literals
from scriptid.scripts import NO_TEXT, parse_scripts, with_variants

Level = Literal["document", "page", "block", "line", "word"]

SURE = 0.9  # a row below this confidence is doubtful
DOUBTFUL_SCRIPT = f"confidence < {SURE}"
DOUBTFUL_HANDWRITING = f"(handwritten_confidence < {SURE} AND script != '{NO_TEXT}')"


class Filters(TypedDict, total=False):
    """A row must pass all that are given. None is the same as not given."""

    script: str | Iterable[str] | None  # any of these, anywhere in the row's `scripts`
    all_scripts: bool  # every one of them
    main: bool  # as the main script
    min_share: float | None
    min_confidence: float | None
    doubtful: bool
    document: str | Iterable[str] | None  # shell patterns
    handwritten: bool | None
    mixed: bool  # a region passes if its page does
    # A region passes these if its page does, and a document if one of its pages does.
    rotation: int | None
    failed: bool
    unreadable: bool  # `ocr` has read it too badly to publish


def has_any(filters: Filters) -> bool:
    """Say whether any filter is given. False is a filter only for `handwritten`: it means print."""
    if filters.get("handwritten") is not None:
        return True
    return any(value is not None and value is not False for value in filters.values())


def conditions(level: Level, filters: Filters, pages: str) -> list[str]:
    """Return a condition for each filter but `document`. `pages` is the SQL of that table."""
    if unknown := filters.keys() - Filters.__optional_keys__:
        raise TypeError(f"There is no filter named {min(unknown)}.")
    is_region = level not in {"document", "page"}
    if is_region and (filters.get("failed") or filters.get("all_scripts")):
        raise UsageError("--failed and --all are for pages and documents, not for regions.")
    if is_region and filters.get("min_share") is not None:
        raise UsageError("--min-share is for pages and documents, not for regions.")
    own = [*_scripts(filters, is_region), *([f"level = '{level}'"] if is_region else [])]
    if (least := filters.get("min_confidence")) is not None:
        own.append(f"confidence >= {float(least)}")
    if filters.get("doubtful"):
        own.append(DOUBTFUL_SCRIPT)
    if (handwritten := filters.get("handwritten")) is not None:
        own.append(f"handwritten = {bool(handwritten)} AND script != 'Zxxx'")
    of_page = ["status = 'failed'"] if filters.get("failed") else []
    if filters.get("unreadable"):
        of_page.append("text_status = 'unreadable'")
    if filters.get("mixed"):
        (of_page if is_region else own).append("len(scripts) > 1")
    if (rotation := filters.get("rotation")) is not None:
        if rotation not in (0, 90, 180, 270):
            raise UsageError("--rotation is 0, 90, 180 or 270.")
        of_page.append(f"rotation = {rotation:d}")
    if level == "page" or not of_page:
        return own + of_page
    key = "page_id" if is_region else "document"
    return [*own, f"{key} IN (SELECT {key} FROM {pages} WHERE {' AND '.join(of_page)})"]


def _scripts(filters: Filters, is_region: bool) -> list[str]:
    named, floor = filters.get("script"), filters.get("min_share")
    codes = parse_scripts(named or ())
    if not codes and (named is not None or filters.get("main") or filters.get("all_scripts")):
        raise UsageError("Name a script with --script.")
    if not codes:  # the share is then the main script's
        return [f"scripts[1].share >= {float(floor)}"] if floor else []
    either = literals(variant for code in codes for variant in with_variants(code))
    main = [f"script IN {either}"] if is_region or filters.get("main") else []
    if is_region:
        return main

    # A condition on one column is applied as the files are read, which is twice as fast.
    def has(code: str) -> str:
        found = f"FOR s IN scripts IF s.script IN {literals(with_variants(code))}"
        if code == NO_TEXT:
            return f"script = '{NO_TEXT}'"
        return (
            f"list_sum([s.share {found}]) >= {float(floor)}" if floor else f"len([s {found}]) > 0"
        )

    joint = " AND " if filters.get("all_scripts") else " OR "
    return [*main, f"({joint.join(map(has, codes))})"]
