"""Lists an archive's pages, and opens only the parts of it that have changed.

A listed path is what the walk of the archive gives: a PDF, a ZIP or a folder of images, say. It is
not opened if its files are as they were in the last run, and the index has finished all its pages.
"""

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
UNVISITED_FILE = "unvisited.parquet"  # listed paths that are unchanged or would not open

_ONLY_UNCHANGED = "SEMI JOIN (FROM unvisited WHERE is_unchanged) USING (listed_path)"


@dataclass(frozen=True)
class Listing:
    """What a listing found. Its rows lie in `folder`, in the four files that are named above."""

    context: RunContext
    folder: Path
    documents: int
    pages: int  # in the whole archive, opened or not
    pages_indexed: int  # before this run
    has_changes: bool  # some listed path is new, changed, unfinished or gone
    files_skipped: int
    documents_unopened: int  # including folders that could not be read


def list_archive(run: Run, context: RunContext, is_thorough: bool = False) -> Listing:
    """List the archive into a scratch folder. Nothing is written to the index.

    If `is_thorough`, every document is opened, whether or not it has changed.
    """
    folder = run.hold(scratch_folder())
    with open_workspace(context) as workspace:
        opened, skipped = _last_listing(context.store, is_ignored=is_thorough)
        workspace.load("opened_before", opened)
        workspace.load("skipped_before", skipped)
        _find_finished_paths(workspace, context)
        finished = workspace.arrow(
            "SELECT files_hash FROM listed_paths WHERE is_finished ORDER BY 1"
        )
        damaged = _damaged_documents(workspace, context)
        met = walk(run, context, folder, finished["files_hash"].to_numpy(), damaged)
        workspace.load("met", met)  # the finished paths that are still as they were
        _save_listing(workspace, context, folder)
        return _count_listing(workspace, context, folder)


def _last_listing(store: Store, is_ignored: bool) -> tuple[pa.Table, pa.Table]:
    """Return the tables of opened paths and skipped files that the last run saved.

    They only save work. If either is missing or damaged, both are empty and everything is opened.
    """
    opened = store.read(OPENED_FILE)
    skipped = store.read(SKIPPED_FILE)
    if opened and skipped and not is_ignored:
        with suppress(pa.ArrowException, OSError, ValueError):
            return from_parquet(opened, OPENED), from_parquet(skipped, SKIPPED)
    return OPENED.empty_table(), SKIPPED.empty_table()


def _find_finished_paths(workspace: Workspace, context: RunContext) -> None:
    """Make `listed_paths`, with a row for each path that the last listing or the index knows.

    A path `is_finished` if the index has exactly the pages that were listed in it, each has the
    result that is wanted, and an --only-* rerun has chosen none of them.
    """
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


def _damaged_documents(workspace: Workspace, context: RunContext) -> dict[tuple[str, str], str]:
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
    """Combine the files that the walk has written in `folder` into the listing's four files."""
    workspace.table("found", f"FROM {files_sql(folder, '*.pages')}")
    _save_unvisited(workspace, folder)
    _save_pages(workspace, context, folder)
    _save_opened(workspace, folder)
    _save_skipped(workspace, folder)


def _save_unvisited(workspace: Workspace, folder: Path) -> None:
    """Save the paths whose pages stay as they are: the unchanged ones, and some that failed.

    A document that would not open this time keeps the pages that the index has of it.
    """
    workspace.table(
        "unvisited",
        """SELECT listed_path, true AS is_unchanged, NULL::VARCHAR AS error
        FROM listed_paths SEMI JOIN met USING (files_hash)
        UNION ALL
        SELECT listed_path, false, error FROM found JOIN listed_paths USING (listed_path)
        WHERE found.unopened AND listed_paths.pages > 0 AND NOT listed_paths.unopened""",
    )
    workspace.save("FROM unvisited", folder / UNVISITED_FILE)


def _save_pages(workspace: Workspace, context: RunContext, folder: Path) -> None:
    """Save the pages that were found, or for an --only-* rerun the chosen ones among them.

    A page that two listed paths lead to is saved once, and not at all if one path is unchanged.
    """
    if not workspace.count("found"):  # a run with nothing to do need not read `places` again
        workspace.save("FROM found", folder / PAGES_FILE)
        return
    chosen = "SEMI JOIN chosen USING (page_id)" if context.options.is_partial else ""
    workspace.save(
        f"""FROM found {chosen}
        ANTI JOIN (FROM unvisited WHERE NOT is_unchanged) USING (listed_path)
        WHERE found.rowid IN (SELECT min(rowid) FROM found GROUP BY page_id)
            AND page_id NOT IN (
                SELECT page_id FROM places {_ONLY_UNCHANGED} SEMI JOIN found USING (page_id)
                WHERE presence = '{PRESENT}')
        """,
        folder / PAGES_FILE,
    )


def _save_opened(workspace: Workspace, folder: Path) -> None:
    """Save the hashes by which the next run skips a path. One that occurs twice gets none."""
    workspace.save(
        f"""FROM (
            SELECT {", ".join(OPENED.names)} FROM listed_paths {_ONLY_UNCHANGED}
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


def _save_skipped(workspace: Workspace, folder: Path) -> None:
    """Save the files skipped now, those skipped before in unchanged paths, and failed documents."""
    workspace.save(
        f"""FROM {files_sql(folder, "*.skipped")}
        UNION ALL
        SELECT *, NULL FROM skipped_before {_ONLY_UNCHANGED}
        UNION ALL
        SELECT listed_path, 'would not open, and keeps its old pages: ' || error, NULL, NULL
        FROM unvisited WHERE NOT is_unchanged ORDER BY ALL""",
        folder / SKIPPED_FILE,
    )


def _count_listing(workspace: Workspace, context: RunContext, folder: Path) -> Listing:
    """Add up the pages that were just listed and those of the unchanged paths."""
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
        has_changes=pages_listed > 0 or pages_unchanged != pages_indexed,
        files_skipped=workspace.count(skipped),
        documents_unopened=workspace.count(unopened),
    )
