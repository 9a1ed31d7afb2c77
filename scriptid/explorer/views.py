"""The rows that each view shows."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pyarrow.compute as pc

from scriptid.errors import UsageError
from scriptid.index import shards, sql
from scriptid.index.queries.filters import SURE, Filters, conditions
from scriptid.storage.store import Store

Row = dict[str, Any]

DOCUMENTS, CARDS, CELLS = 25, 36, 120  # on one screen, and in one strip
_CARD = "page_id, shard, document, page, label, script, confidence, rotation, status"


@dataclass(frozen=True)
class Views:
    store: Store

    def overview(self) -> list[Row]:
        """Return a row for each main script, and one without a script for the failed pages."""
        return self._rows(f"""
            SELECT script, count(*) AS pages, count(*) FILTER (confidence < {SURE}) AS doubtful,
                count(*) FILTER (handwritten) AS handwritten
            FROM {self._table("pages")} GROUP BY script ORDER BY pages DESC, script
        """)

    def documents(self, name: str, start: int) -> list[Row]:
        """Return a screen of documents and one more, each with its strip."""
        found = self._rows(f"""
            SELECT document, count(*) AS pages FROM {self._table("pages")} GROUP BY document
            HAVING {_named(name)} ORDER BY document LIMIT {DOCUMENTS + 1} OFFSET {start}
        """)
        return self._with_strips(found)

    def document(self, name: str) -> list[Row]:
        return self._with_strips(
            self._rows(f"""
                SELECT document, count(*) AS pages FROM {self._table("pages")}
                WHERE document IN {sql.literals([name])} GROUP BY document
            """)
        )

    def search(self, filters: Filters, name: str, document: str | None, start: int) -> list[Row]:
        """Return a screen of pages and one more."""
        wanted = [*conditions("page", filters, ""), _named(name)]
        wanted += [f"document IN {sql.literals([document])}"] if document is not None else []
        return self._rows(f"""
            SELECT {_CARD} FROM {self._table("pages")} WHERE {" AND ".join(wanted)}
            ORDER BY document, page LIMIT {CARDS + 1} OFFSET {start}
        """)

    def page(self, document: str, number: int) -> Row:
        rows = self._rows(f"""
            FROM {self._table("pages")}
            WHERE document IN {sql.literals([document])} AND page BETWEEN {number} AND {number + 1}
            ORDER BY page
        """)
        if not rows or rows[0]["page"] != number:
            raise UsageError(f"The index has no page {number} in {document}.")
        return self._with_regions(rows[0] | {"has_next": len(rows) > 1})

    def doubtful(self, start: int) -> tuple[int, Row | None]:
        """Return the length of the queue, and a page of it. The least sure come first."""
        rows = self._rows(f"""
            SELECT page_id, shard, count(*) OVER () AS waiting FROM {self._table("pages")}
            WHERE confidence < {SURE}
            ORDER BY confidence, page_id LIMIT 1 OFFSET {start}
        """)
        if not rows:
            return 0, None
        [first] = rows
        pages = shards.read(self.store, "pages", first["shard"])
        [page] = pages.filter(pc.field("page_id") == first["page_id"]).to_pylist()
        return first["waiting"], self._with_regions(page | first)

    def changes(self, start: int) -> tuple[list[Row], list[Row]]:
        """Return the moves from script to script, and a screen of the pages that moved."""
        with sql.connect(self.store) as database:
            database.execute(f"""
                CREATE TEMP TABLE moved AS SELECT {_CARD}, was_script, was_model, model
                FROM {self._table("state")}
                WHERE was_script NOT NULL AND current AND was_script != script
            """)
            moves = database.sql("""
                SELECT was_model, model, was_script, script, count(*) AS pages FROM moved
                GROUP BY ALL ORDER BY pages DESC, was_script, script LIMIT 20
            """)
            pages = database.table("moved").order("confidence DESC, document, page")
            screen = pages.limit(CARDS + 1, start)
            return moves.to_arrow_table().to_pylist(), screen.to_arrow_table().to_pylist()

    def _with_strips(self, documents: list[Row]) -> list[Row]:
        """In a long document, one cell of the strip stands for several pages."""
        strips = defaultdict(list)
        for cell in self._rows(f"""
            SELECT document, min(page) AS page, mode(script) AS script FROM (
                SELECT document, page, script,
                    ntile({CELLS}) OVER (PARTITION BY document ORDER BY page) AS cell
                FROM {self._table("pages")}
                WHERE document IN {sql.literals(row["document"] for row in documents)}
            ) GROUP BY document, cell ORDER BY document, cell
        """):
            strips[cell["document"]].append(cell)
        return [row | {"strip": strips[row["document"]]} for row in documents]

    def _with_regions(self, page: Row) -> Row:
        lines = (pc.field("page_id") == page["page_id"]) & (pc.field("level") == "line")
        regions = shards.read(self.store, "regions", page["shard"]).filter(lines)
        return page | {"lines": regions.to_pylist()}

    def _table(self, name: str) -> str:
        return sql.sharded(self.store, name)

    def _rows(self, statement: str) -> list[Row]:
        with sql.connect(self.store) as database:
            return database.sql(statement).to_arrow_table().to_pylist()


def _named(part: str) -> str:
    return f"contains(lower(document), lower{sql.literals([part])})" if part else "true"
