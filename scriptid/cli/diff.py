"""`scriptid diff`: compares two models' answers in one index."""

import json
from dataclasses import is_dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import scriptid
from scriptid.cli.arguments import MODEL_HELP, Index, Json
from scriptid.cli.text import print_table, say

if TYPE_CHECKING:
    from scriptid.assessment.model_changes import Diff


def diff(
    index: Index,
    old: Annotated[str, Argument(metavar="OLD_MODEL", help=MODEL_HELP)],
    new: Annotated[str, Argument(metavar="NEW_MODEL", help="Likewise.")],
    as_json: Json = False,
    limit: Annotated[int, Option(metavar="N", min=0, help="Print at most N changed pages.")] = 50,
    output: Annotated[
        str | None, Option(metavar="FILE", help="Write all changed pages, as CSV or Parquet.")
    ] = None,
) -> None:
    """Show what a new model changed, and whether it is better on the pages that people checked.

    \b
    Example:
      scriptid index scans/ scans-index/ --model our-model/ --only-checked
      scriptid diff scans-index/ default our-model/
    """
    from scriptid.cli.formats import write_rows

    found = scriptid.diff(index, old, new)
    if output:
        write_rows(found.changed.to_reader(), None, output, index)
    if as_json:
        print(json.dumps(vars(found) | {"changed": found.changed[:limit]}, default=_for_json))
    else:
        _print_changes(found, limit)
    if len(found.changed) > limit and not output:
        say(f"These are the first {limit:,} changes. --output writes them all.")


def _for_json(value: Any) -> Any:
    """Convert a dataclass or an Arrow table, which `json` cannot write by itself."""
    return vars(value) if is_dataclass(value) else value.to_pylist()


def _print_changes(found: "Diff", limit: int) -> None:
    """Print the counts and the verdict, and then each of three tables that has rows.

    They hold the checked pages behind the verdict, the counts by old and new script, and the
    changed pages. The two tables of pages have at most `limit` rows.
    """
    from scriptid.assessment.wording import verdict_in_words

    print("Only the pages that both models have analysed are compared.")
    print(f"Pages: {found.pages_changed:,} of {found.pages:,} changed their main script", end="; ")
    print(f"{found.second_scripts_changed:,} their second scripts", end="; ")
    print(f"{found.handwriting_changed:,} between handwritten and printed")
    print(f"Lines: {found.lines_changed:,} of {found.lines:,} changed", end="; ")
    print(f"{found.lines_lost:,} lost, {found.lines_gained:,} gained")
    print("", *verdict_in_words(found.verdict), sep="\n")
    tables = (
        found.verdict.pages[:limit].drop_columns("page_id").to_pylist(),
        found.moves.to_pylist(),
        [_changed_page(row) for row in found.changed[:limit].to_pylist()],
    )
    for rows in filter(None, tables):
        print()
        print_table([*rows[0]], ([*row.values()] for row in rows))


def _changed_page(row: dict[str, Any]) -> dict[str, Any]:
    """Shorten a changed page's row, so that each answer reads like "Deva+Latn, handwritten"."""
    shown = {name: row[name] for name in ("document", "page", "source")}
    for side in ("old", "new"):
        scripts = "+".join([row[f"{side}_script"], *row[f"{side}_second_scripts"]])
        shown[side] = f"{scripts}, handwritten" if row[f"{side}_handwritten"] else scripts
        shown[f"{side}_confidence"] = row[f"{side}_confidence"]
    return shown
