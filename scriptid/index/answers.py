"""SQL for what the models said of each page before any correction: `places` with `results`."""

from collections.abc import Iterable

from scriptid.index import sql
from scriptid.index.schema import NO_DIGEST, PRESENT
from scriptid.storage.store import Store


def pages_sql(store: Store, shards: Iterable[int] | None = None) -> str:
    """Return SQL for the row of `places` of each page that is in the archive, with its `shard`.

    The added column `content` is the scan's digest as in the table `pages`. It is null for a failed
    page, and for one from format 1 whose digest has not been read.
    """
    return f"""(
        SELECT *, if(status = 'ok' AND '{NO_DIGEST}' NOT IN scan, scan, NULL) AS content
        FROM {sql.sharded(store, "places", shards)} WHERE presence = '{PRESENT}'
    )"""


def shown_answers_sql(store: Store, shards: Iterable[int] | None = None) -> str:
    """Return `pages_sql` with the columns of the result that each page shows."""
    shards = None if shards is None else [*shards]
    return f"""(
        SELECT pages.*, results.* EXCLUDE (shard, scan, analysis_key, status)
        FROM {pages_sql(store, shards)} AS pages
        LEFT JOIN {sql.sharded(store, "results", shards)} AS results
            USING (shard, scan, analysis_key)
    )"""


def answers_sql(store: Store, shards: Iterable[int] | None = None) -> str:
    """Return SQL with a row for each page in the archive and each model that has analysed it.

    It has `shard`, `page_id`, `document`, `page`, `source`, `content`, `is_shown` and the columns
    of a result, such as `model`, `script`, `confidence`, `scripts`, `handwritten` and `regions`.
    Where a model has answered under several settings, the answer that the page shows is preferred.
    `regions` is large, so select it from only a few shards at a time.
    """
    shards = None if shards is None else [*shards]
    return f"""(
        SELECT shard, page_id, document, page, source,
            if('{NO_DIGEST}' IN scan, NULL, scan) AS content,
            results.analysis_key = pages.analysis_key AS is_shown, results.* EXCLUDE (shard)
        FROM {pages_sql(store, shards)} AS pages
        JOIN {sql.sharded(store, "results", shards)} AS results USING (shard, scan)
        WHERE results.status = 'ok'
        QUALIFY row_number() OVER (
            PARTITION BY page_id, model ORDER BY is_shown DESC, results.analysis_key
        ) = 1
    )"""
