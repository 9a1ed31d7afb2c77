"""Chooses the pages for a rerun with --only-* options."""

from scriptid.index import sql
from scriptid.index.answers import shown_answers_sql
from scriptid.index.corrections import log
from scriptid.jobs.options import listed
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.workspace import Workspace
from scriptid.scripts import parse_scripts, variants_of


def choose(workspace: Workspace, context: RunContext) -> None:
    """Make the table `chosen`. Scripts and confidences are the models', before any correction."""
    options = context.options
    conditions = ["status = 'ok'"]
    values: dict[str, object] = {}
    if options.only_below is not None:
        conditions.append("confidence < $below")
        values["below"] = options.only_below
    if options.only_script is not None:
        conditions.append("list_has_any($codes, list_append([s.script FOR s IN scripts], script))")
        named = parse_scripts(",".join(listed(options.only_script)))
        values["codes"] = variants_of(named)
    if options.only_document is not None:
        conditions.append(sql.named(workspace.database, "places", listed(options.only_document)))
    if options.only_checked:
        conditions.append("content IN (SELECT unnest($labelled::VARCHAR[]))")
        values["labelled"] = [*log.load(context.store).labelled_scans()]
    # An id is a hash, so its order is random, and yet the same when a stopped run is resumed.
    sample = f"ORDER BY page_id LIMIT {options.only_sample:d}" if options.only_sample else ""
    workspace.table(
        "chosen",
        f"""SELECT page_id, listed_path FROM {shown_answers_sql(context.store)}
        WHERE {" AND ".join(conditions)} {sample}""",
        **values,
    )
