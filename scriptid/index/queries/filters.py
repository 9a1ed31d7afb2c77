"""The filters of a query, and the SQL condition for each."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from scriptid.errors import UsageError
from scriptid.index.sql import literals
from scriptid.records import ROTATIONS
from scriptid.scripts import NO_TEXT, parse_scripts, variants_of, with_variants

RowLevel = Literal["document", "page", "block", "line", "word"]

SURE = 0.9  # a row below this confidence is doubtful
DOUBTFUL_SCRIPT = f"confidence < {SURE}"
DOUBTFUL_HANDWRITING = f"(handwritten_confidence < {SURE} AND script != '{NO_TEXT}')"
_MIXED = "len(scripts) > 1"


class Filters(TypedDict, total=False):
    """The keywords of `query`. A row must pass all that are given, and None means not given."""

    script: str | Iterable[str] | None  # any of these, anywhere in the row's `scripts`
    all_scripts: bool  # the row must have every script that is named
    main: bool  # one of them must be the row's main script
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


def conditions(level: RowLevel, filters: Filters, pages: str) -> list[str]:
    """Return a SQL condition on a row of this level for each filter, except `document`.

    `pages` is the SQL of that table. Regions and documents are looked up in it for filters that
    only a page can answer.
    """
    if unknown := filters.keys() - Filters.__optional_keys__:
        raise TypeError(f"There is no filter named {min(unknown)}.")
    is_region = level not in {"document", "page"}
    if is_region and (filters.get("failed") or filters.get("all_scripts")):
        raise UsageError("--failed and --all are for pages and documents, not for regions.")
    if is_region and filters.get("min_share") is not None:
        raise UsageError("--min-share is for pages and documents, not for regions.")
    on_row = _script_conditions(filters, is_region)
    if is_region:
        on_row.append(f"level = '{level}'")
    on_row += _row_conditions(filters, is_region)
    on_page = _page_conditions(filters, is_region)
    if level == "page" or not on_page:
        return on_row + on_page
    key = "page_id" if is_region else "document"
    return [*on_row, f"{key} IN (SELECT {key} FROM {pages} WHERE {' AND '.join(on_page)})"]


def _row_conditions(filters: Filters, is_region: bool) -> list[str]:
    """Return the conditions on a row's own confidence, handwriting and number of scripts."""
    found = []
    if (least := filters.get("min_confidence")) is not None:
        found.append(f"confidence >= {float(least)}")
    if filters.get("doubtful"):
        found.append(DOUBTFUL_SCRIPT)
    if (handwritten := filters.get("handwritten")) is not None:
        found.append(f"handwritten = {bool(handwritten)} AND script != '{NO_TEXT}'")
    if filters.get("mixed") and not is_region:
        found.append(_MIXED)
    return found


def _page_conditions(filters: Filters, is_region: bool) -> list[str]:
    """Return the conditions that are tested on a region's page, or on a document's pages."""
    found = []
    if filters.get("failed"):
        found.append("status = 'failed'")
    if filters.get("unreadable"):
        found.append("text_status = 'unreadable'")
    if filters.get("mixed") and is_region:
        found.append(_MIXED)
    if (rotation := filters.get("rotation")) is not None:
        if rotation not in ROTATIONS:
            raise UsageError("--rotation is 0, 90, 180 or 270.")
        found.append(f"rotation = {rotation:d}")
    return found


def _script_conditions(filters: Filters, is_region: bool) -> list[str]:
    """Return the conditions for `script`, `all_scripts`, `main` and `min_share`."""
    named = filters.get("script")
    min_share = filters.get("min_share")
    codes = parse_scripts(named or ())
    if not codes and (named is not None or filters.get("main") or filters.get("all_scripts")):
        raise UsageError("Name a script with --script.")
    if not codes:  # the share is then the main script's
        return [f"scripts[1].share >= {float(min_share)}"] if min_share else []
    is_main = f"script IN {literals(variants_of(codes))}"
    if is_region:
        return [is_main]
    operator = " AND " if filters.get("all_scripts") else " OR "
    has_scripts = f"({operator.join(_has_script(code, min_share) for code in codes)})"
    return [is_main, has_scripts] if filters.get("main") else [has_scripts]


def _has_script(code: str, min_share: float | None) -> str:
    """Return the condition that a row's `scripts` have a script or its variants.

    It uses one column only, so that DuckDB tests it as the files are read, which is twice as fast.
    """
    if code == NO_TEXT:  # a blank page has no `scripts`
        return f"script = '{NO_TEXT}'"
    matching = f"FOR s IN scripts IF s.script IN {literals(with_variants(code))}"
    if min_share:
        return f"list_sum([s.share {matching}]) >= {float(min_share)}"
    return f"len([s {matching}]) > 0"
