"""What the archive holds. A listed path whose files and places are as they were is not opened."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from scriptid.index.answers import shown_answers_sql
from scriptid.index.schema import OPENED, OPENED_FILE, PRESENT, SKIPPED, SKIPPED_FILE, from_parquet
from scriptid.jobs import Run
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.selection import choose
from scriptid.pipeline.planning.walking import walk
from scriptid.pipeline.planning.workspace import Workspace, files_sql, open_workspace
from scriptid.storage.scratch import scratch_folder
from scriptid.storage.store import Store

# A listing's files. The next run starts from its OPENED_FILE and SKIPPED_FILE.
PAGES_FILE = "pages.parquet"  # each page of the listed paths that were opened
UNVISITED_FILE = "unvisited.parquet"  # the other listed paths, whose pages stay as they are


@dataclass(frozen=True)
class Listing:
    context: RunContext
    folder: Path
    documents: int
    pages: int
    pages_indexed: int  # before this run
    has_news: bool  # some listed path is new, changed, unfinished or gone
    files_skipped: int
    documents_unopened: int  # with the folders that could not be looked into


def list_archive(run: Run, context: RunContext, is_thorough: bool = False) -> Listing:
    """A thorough listing opens every document, changed or not. It writes nothing to the index."""
    folder = run.hold(scratch_folder())
    with open_workspace(context) as workspace:
        opened, skipped = _last_listing(context.store, is_thorough)
        workspace.load("opened_before", opened)
        workspace.load("skipped_before", skipped)
        _summarise_index(workspace, context)
        finished = workspace.arrow(
            "SELECT files_hash FROM listed_paths WHERE is_finished ORDER BY 1"
        )
        given_up = _given_up(workspace, context)
        met = walk(run, context, folder, finished["files_hash"].to_numpy(), given_up)
        workspace.load("met", met)
        _save_listing(workspace, context, folder)
        return _counted(workspace, context, folder)


def _last_listing(store: Store, is_ignored: bool) -> tuple[pa.Table, pa.Table]:
    """Both files only save work, so if either is missing or damaged every document is opened."""
    opened = store.read(OPENED_FILE)
    skipped = store.read(SKIPPED_FILE)
    if opened and skipped and not is_ignored:
        with suppress(pa.ArrowException, OSError, ValueError):
            return from_parquet(opened, OPENED), from_parquet(skipped, SKIPPED)
    return OPENED.empty_table(), SKIPPED.empty_table()


def _summarise_index(workspace: Workspace, context: RunContext) -> None:
    """Make `listed_paths`. One `is_finished` if the index has its pages, each with its result."""
    is_unchosen = "true"
    if context.options.is_partial:
        choose(workspace, context)
        is_unchosen = "listed_path NOT IN (SELECT listed_path FROM chosen)"
    workspace.table(
        "listed_paths",
        f"""SELECT listed_path, files_hash, documents, opened_before.places_hash,
            coalesce(indexed.pages, 0) AS pages, coalesce(unopened, false) AS unopened,
            coalesce(has_results, true) AND {is_unchosen}
                AND opened_before.pages = coalesce(indexed.pages, 0)
                AND opened_before.places_hash = coalesce(indexed.places_hash, 0) AS is_finished
        FROM opened_before FULL JOIN (
            SELECT listed_path, count(*) AS pages, bit_xor(place_hash) AS places_hash,
                bool_or(unopened) AS unopened,
                bool_and(last_error IS NULL AND NOT is_retried
                    AND (override_version NOT NULL OR analysis_key = $key)) AS has_results
            FROM places WHERE presence = '{PRESENT}' GROUP BY listed_path
        ) AS indexed USING (listed_path)""",
        key=context.index_settings.analysis_key,
    )


def _given_up(workspace: Workspace, context: RunContext) -> dict[tuple[str, str], str]:
    """Return the cause for each document, by path and version, that is too damaged to open."""
    if context.options.retry_failed or not workspace.count("listed_paths WHERE unopened"):
        return {}
    shards = workspace.column("SELECT DISTINCT shard FROM places WHERE unopened")
    rows = workspace.arrow(f"""
        SELECT listed_path, version, error FROM {shown_answers_sql(context.store, shards)}
        WHERE unopened AND last_error IS NULL
    """)
    return {(row["listed_path"], row["version"]): row["error"] for row in rows.to_pylist()}


def _save_listing(workspace: Workspace, context: RunContext, folder: Path) -> None:
    workspace.table("found", f"FROM {files_sql(folder, '*.pages')}")
    # A document that would not open this time keeps the pages that the index has of it.
    workspace.table(
        "unvisited",
        """SELECT listed_path, true AS is_unchanged, NULL::VARCHAR AS error
        FROM listed_paths SEMI JOIN met USING (files_hash)
        UNION ALL
        SELECT listed_path, false, error FROM found JOIN listed_paths USING (listed_path)
        WHERE found.unopened AND listed_paths.pages > 0 AND NOT listed_paths.unopened""",
    )
    workspace.save("FROM unvisited", folder / UNVISITED_FILE)
    unchanged = "SEMI JOIN (FROM unvisited WHERE is_unchanged) USING (listed_path)"
    chosen = "SEMI JOIN chosen USING (page_id)" if context.options.is_partial else ""
    # A page to which two listed paths lead is listed once, and stays with one that is unchanged.
    workspace.save(
        f"""FROM found {chosen}
        ANTI JOIN (FROM unvisited WHERE NOT is_unchanged) USING (listed_path)
        WHERE found.rowid IN (SELECT min(rowid) FROM found GROUP BY page_id)
            AND page_id NOT IN (
                SELECT page_id FROM places {unchanged} SEMI JOIN found USING (page_id)
                WHERE presence = '{PRESENT}')
        """
        if workspace.count("found")
        else "FROM found",
        folder / PAGES_FILE,
    )
    workspace.save(
        f"""FROM (
            SELECT {", ".join(OPENED.names)} FROM listed_paths {unchanged}
            UNION ALL
            SELECT listed_path, files_hash, coalesce(documents, 0), coalesce(pages, 0),
                coalesce(places_hash, 0)
            FROM {files_sql(folder, "*.opened")} LEFT JOIN (
                SELECT listed_path, count(DISTINCT document) AS documents, count(*) AS pages,
                    bit_xor(place_hash) AS places_hash
                FROM found GROUP BY listed_path
            ) USING (listed_path)
        ) QUALIFY count(*) OVER (PARTITION BY listed_path) = 1 ORDER BY ALL""",
        folder / OPENED_FILE,
    )
    workspace.save(
        f"""FROM {files_sql(folder, "*.skipped")}
        UNION ALL
        SELECT *, NULL FROM skipped_before {unchanged}
        UNION ALL
        SELECT listed_path, 'would not open, and keeps its old pages: ' || error, NULL, NULL
        FROM unvisited WHERE NOT is_unchanged ORDER BY ALL""",
        folder / SKIPPED_FILE,
    )


def _counted(workspace: Workspace, context: RunContext, folder: Path) -> Listing:
    skipped = files_sql(folder, SKIPPED_FILE)
    listed = files_sql(folder, PAGES_FILE)
    unchanged = "listed_paths JOIN unvisited USING (listed_path) WHERE is_unchanged"
    documents_listed = workspace.value(f"SELECT count(DISTINCT document) FROM {listed}")
    pages_listed = workspace.count(listed)
    pages_unchanged = workspace.sum("pages", unchanged)
    pages_indexed = workspace.sum("pages", "listed_paths")
    unopened = f"""(
        SELECT listed_path FROM unvisited WHERE NOT is_unchanged
        UNION SELECT source FROM {skipped} WHERE hides NOT NULL
    )"""
    return Listing(
        context=context,
        folder=folder,
        documents=documents_listed + workspace.sum("documents", unchanged),
        pages=pages_listed + pages_unchanged,
        pages_indexed=pages_indexed,
        has_news=pages_listed > 0 or pages_unchanged != pages_indexed,
        files_skipped=workspace.count(skipped),
        documents_unopened=workspace.count(unopened),
    )
