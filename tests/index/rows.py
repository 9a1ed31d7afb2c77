"""Writing pages straight into a shard."""

from functools import partial

import pyarrow as pa

from scriptid.index.schema import PLACES, PRESENT, RESULTS
from scriptid.index.state import with_places, with_results


def result(page_id, analysis_key="r", scan="1", page=1):
    """Return a place with its result, whose script and region say where it came from."""
    script = f"{page_id} {analysis_key} {scan}"
    return {
        **{"page_id": page_id, "document": "book", "page": page, "source": page_id},
        **{"version": scan, "content": scan, "analysis_key": analysis_key, "status": "ok"},
        **{"script": script, "regions": [{"level": "line", "order": 0, "script": script}]},
    }


def tables(*rows):
    """Return the places and the results of such rows."""
    rows = [row | {"scan": row.get("content", row["page_id"]), "presence": PRESENT} for row in rows]
    return pa.Table.from_pylist(rows, PLACES), pa.Table.from_pylist(rows, RESULTS)


def storing(*rows):
    """Return the change that stores such rows."""
    return partial(_stored, *tables(*rows))


def _stored(places, results, state):
    return with_places(with_results(state, results), places)
