"""`scriptid identify`: labels a few files, and prints a line for each page."""

import json
import os
import sys
from typing import Annotated

from typer import Argument, Exit, Option

import scriptid
from scriptid.cli.arguments import SOME_FAILED, Expect, Json, Workers
from scriptid.cli.text import printable, shares
from scriptid.records import Page, fields_of
from scriptid.scripts import script_name


def identify(
    files: Annotated[
        list[str], Argument(metavar="FILE...", help="Images, PDFs, or ZIP and TAR files of them.")
    ],
    as_json: Json = False,
    model: Annotated[str, Option(metavar="M", help="A model's folder or URL.")] = "default",
    expect: Expect = None,
    words: Annotated[
        bool, Option("--words", help="Label each word too, and not only each line.")
    ] = False,
    draw: Annotated[
        str | None,
        Option(metavar="DIR", help="Save a picture of each page here, with its lines marked."),
    ] = None,
    workers: Workers = None,
) -> None:
    """Label the pages of some files, without making an index.

    SCRIPTID_DEVICE=cuda runs the model on a GPU.

    \b
    Example:
      scriptid identify page.jpg book.pdf --draw pictures/
    """
    from scriptid.models import prepare_process

    prepare_process()
    has_failures = False
    workers = _default_workers() if workers is None else workers
    for page in scriptid.identify(
        files, model=model, expect=expect or (), words=words, draw=draw, workers=workers
    ):
        has_failures |= page.status == "failed"
        print(json.dumps(page, default=fields_of) if as_json else _page_in_words(page), flush=True)
    if has_failures:
        raise Exit(SOME_FAILED)


def _default_workers() -> int:
    """Return one for each core. Workers are forks, so with a GPU or outside Linux there is one."""
    is_on_gpu = os.environ.get("SCRIPTID_DEVICE", "").strip().lower() == "cuda"
    return 1 if is_on_gpu or sys.platform != "linux" else len(os.sched_getaffinity(0))


def _page_in_words(page: Page) -> str:
    if page.script is None:
        return printable(f"{page.source}, page {page.page}: failed: {page.error}")
    notes = [f"{script_name(page.script)}, confidence {page.confidence:.2f}"]
    if len(page.scripts) > 1:
        notes.append(shares(map(fields_of, page.scripts)))
    if page.rotation:
        notes.append(f"turned by {page.rotation} degrees")
    return printable(f"{page.source}, page {page.page}: {'; '.join(notes)}")
