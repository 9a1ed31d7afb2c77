"""A page's text, to and from the columns in which the state keeps it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from scriptid.index.schema import STATE, TRANSCRIPT
from scriptid.transcripts import TextLine, TextWord, Transcript

_TEXTS = pa.schema([STATE.field("page_id"), STATE.field("content"), *TRANSCRIPT])


def texts_of(pages: Mapping[str, tuple[str | None, Transcript]]) -> pa.Table:
    """Return the `texts` of a commit, from each page id's content and transcript."""
    rows = [
        {"page_id": page_id, "content": content, "text": [*map(asdict, text.lines)]}
        | {"text_key": text.key, "text_labels": text.labels}
        for page_id, (content, text) in pages.items()
    ]
    return pa.Table.from_pylist(rows, _TEXTS)


def transcript_of(row: Mapping[str, Any]) -> Transcript | None:
    if row["text_key"] is None:
        return None
    lines = (
        TextLine(**line | {"words": tuple(TextWord(**word) for word in line["words"])})
        for line in row["text"]
    )
    return Transcript(row["text_key"], tuple(lines), row["text_labels"])
