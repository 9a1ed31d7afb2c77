"""The pages that a rerun of part of the index is for."""

from scriptid.index import sql
from scriptid.jobs.options import listed
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.planning.relations import Relation, Scratch
from scriptid.scripts import parse_scripts, with_variants


def choose(scratch: Scratch, stored: Relation, options: IndexOptions) -> Relation:
    """Go by the models' answers, and not by people's corrections."""
    conditions, values = ["current", "status = 'ok'"], dict[str, object]()
    if options.only_below is not None:
        conditions.append("confidence < $below")
        values["below"] = options.only_below
    if options.only_script is not None:
        conditions.append("list_has_any($codes, list_append([s.script FOR s IN scripts], script))")
        named = parse_scripts(",".join(listed(options.only_script)))
        values["codes"] = [variant for code in named for variant in with_variants(code)]
    if options.only_document is not None:
        conditions.append(sql.named(scratch.database, stored.name, listed(options.only_document)))
    # An id is a hash, so its order is random, and yet the same when a stopped run is resumed.
    sample = f"ORDER BY page_id LIMIT {options.only_sample:d}" if options.only_sample else ""
    rows = f"SELECT page_id, origin FROM {stored} WHERE {' AND '.join(conditions)} {sample}"
    return scratch.table("chosen", rows, **values)
