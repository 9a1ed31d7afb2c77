"""`scriptid search`: finds words in the text that OCR has read."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import scriptid
from scriptid.cli.arguments import Documents, FormatOption, Index, Output
from scriptid.cli.text import say

if TYPE_CHECKING:
    from scriptid.index.queries.search import SearchFilters


def search(
    index: Index,
    text: Annotated[str, Argument(metavar="TEXT", help="A word or a phrase, in any script.")],
    script: Annotated[
        list[str] | None, Option(metavar="S", help="Keep lines with one of these scripts.")
    ] = None,
    language: Annotated[
        list[str] | None,
        Option(metavar="L", help="Keep lines in one of these languages, such as hin,eng."),
    ] = None,
    document: Documents = None,
    partial: Annotated[
        bool, Option("--partial", help="Also find the text inside longer words.")
    ] = False,
    limit: Annotated[
        int | None, Option(metavar="N", min=1, help="Print only the first N lines.")
    ] = None,
    format: FormatOption = None,
    output: Output = None,
) -> None:
    """Find words in the text that `ocr` has read, whatever their case or accents.

    \b
    Example:
      scriptid search scans-index/ "tabula rasa" --script latin
    """
    from scriptid.cli.formats import write_rows
    from scriptid.index.queries.search import has_text
    from scriptid.storage.store import open_store

    filters: SearchFilters = {
        "script": ",".join(script) if script else None,
        "language": ",".join(language) if language else None,
        "document": document or None,
        "partial": partial,
    }
    with ExitStack() as stack:
        if limit:
            batches = scriptid.search(index, text, limit=limit, **filters).to_reader()
        else:
            batches = stack.enter_context(scriptid.stream_search(index, text, **filters))
        has_rows = write_rows(batches, format, output, index)
    if not has_rows:
        hint = "" if has_text(open_store(index)) else " The index has no text: run `scriptid ocr`."
        say(f"Nothing matches.{hint}")
