"""What the index holds already, and which documents therefore need not be opened."""

import numpy as np

from scriptid.archive import Document
from scriptid.index import shards, sql
from scriptid.index.schema import OPENED, OPENED_FILE, SKIPPED, SKIPPED_FILE, STATE
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.listing import key_of
from scriptid.pipeline.planning.selection import choose


class IndexState:
    """An origin is settled if its rows are exactly what opening it gave, and none needs work."""

    def __init__(self, context: RunContext, database: sql.Database, is_thorough: bool) -> None:
        self._database = database
        store, has_findings = context.store, {OPENED_FILE, SKIPPED_FILE} <= {*context.store.names()}
        for name, schema in {"state": STATE, "opened": OPENED, "skipped": SKIPPED}.items():
            database.register(f"no_{name}", schema.empty_table())
        state = "(SELECT *, 0 AS shard FROM no_state)"
        state = sql.sharded(store, "state") if shards.shards_in(store, "state") else state
        opened, self._skipped = "no_opened", "no_skipped"
        if has_findings and not is_thorough:
            opened, self._skipped = (sql.parquet(store.url, f) for f in (OPENED_FILE, SKIPPED_FILE))
        database.execute(f"""
            CREATE TEMP VIEW stored AS
            SELECT * REPLACE (if(pin = {context.era:d}, pin, NULL) AS pin),
                NOT (retry OR {context.options.retry_failed} AND status = 'failed') AS is_usable
            FROM {state};
            CREATE TABLE held AS
            SELECT origin, count(*) AS pages, bit_xor(digest) AS digest,
                bool_or(unopened) AS unopened,
                bool_and(is_usable AND (pin NOT NULL OR recipe = '{context.own.recipe}')) AS is_done
            FROM stored WHERE current GROUP BY origin;
            CREATE TABLE settled AS
            SELECT opened.* FROM {opened} AS opened LEFT JOIN held USING (origin)
            WHERE coalesce(is_done, true) AND opened.pages = coalesce(held.pages, 0)
                AND opened.digest = coalesce(held.digest, 0);
        """)
        if context.options.is_partial:
            choose(context.options, database)
            database.execute("DELETE FROM settled WHERE origin IN (SELECT origin FROM chosen)")
        # Arrays, since an archive of single-page PDFs has millions of origins.
        self._keys = database.sql("SELECT key FROM settled ORDER BY key").fetchnumpy()["key"]
        self._is_seen = np.zeros(len(self._keys), bool)

    def given_up(self) -> dict[tuple[str, str], str]:
        """Return the cause for each document, by path and version, that is not to be opened."""
        if not self._database.sql("FROM held WHERE unopened LIMIT 1").fetchall():
            return {}
        rows = self._database.sql(
            "SELECT origin, version, error FROM stored WHERE current AND unopened AND is_usable"
        ).fetchall()
        return {row[:2]: row[2] for row in rows}

    def pass_over(self, document: Document) -> bool:
        """Say whether a document is settled and unchanged, and if so count it as listed."""
        if not len(self._keys):
            return False
        key = key_of(document)
        place = min(int(np.searchsorted(self._keys, key)), len(self._keys) - 1)
        is_unchanged = bool(self._keys[place] == key)
        self._is_seen[place] |= is_unchanged
        return is_unchanged

    def load(self) -> None:
        """Once there is a `listing`, make `unchanged`, and the `state` of all other pages."""
        database = self._database
        database.register("seen", {"key": self._keys[self._is_seen]})
        database.execute(f"""
            CREATE TABLE unchanged AS FROM settled SEMI JOIN seen USING (key);
            CREATE TABLE skipped_before AS FROM {self._skipped} SEMI JOIN unchanged USING (origin);
        """)
        [(has_news,)] = database.sql("""
            SELECT EXISTS (FROM listing) OR EXISTS (FROM held ANTI JOIN unchanged USING (origin))
        """).fetchall()
        database.execute(f"""
            CREATE TABLE state AS
            SELECT page_id, source, size, version, origin, digest, status, segmenter, recipe, pin,
                current, is_usable, shard
            FROM stored WHERE {has_news} AND (page_id IN (SELECT page_id FROM listing)
                OR current AND origin NOT IN (SELECT origin FROM unchanged))
        """)
