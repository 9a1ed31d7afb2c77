"""The columns of the public table `text`, and how its files are laid out for fast searches."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from scriptid.index.schema import PAGE_KEY, PAGES, TEXT_LINE
from scriptid.index.text.folding import fold, is_hyphenated

TEXT = pa.schema(
    [*map(PAGES.field, PAGE_KEY), *TEXT_LINE, ("folded", pa.string()), ("hyphenated", pa.bool_())]
)
GROUP_LINES = 10_000  # in a row group. A search reads the whole group around each hit
_WORD_FIELDS = TEXT.field("words").type.value_type.names
_PARQUET_COLUMNS = [*TEXT.names, *(f"words.list.element.{name}" for name in _WORD_FIELDS)]
# Every search reads all of `folded`, and LZ4 does that in a third of the time.
_CODECS = dict.fromkeys(_PARQUET_COLUMNS, "zstd") | {"folded": "lz4"}
_DICTIONARY_ENCODED = [name for name in _PARQUET_COLUMNS if name not in ("text", "folded")]


def with_folded(lines: pa.Table) -> pa.Table:
    """Add the columns that searches read: `folded` and `hyphenated`."""
    texts = lines["text"].fill_null("").to_pylist()
    lines = lines.append_column("folded", pa.array(map(fold, texts), pa.string()))
    return lines.append_column("hyphenated", pa.array(map(is_hyphenated, texts), pa.bool_()))


def text_to_parquet(lines: pa.Table) -> bytes:
    """Encode a shard's `text`, in row groups of about `GROUP_LINES` that split no page."""
    page_ends = pc.run_end_encode(lines["page_id"].combine_chunks()).run_ends.to_numpy()
    # Cut after each page that reaches another multiple of GROUP_LINES.
    cuts = page_ends[np.diff(page_ends // GROUP_LINES, prepend=0) > 0]
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink, lines.schema, compression=_CODECS, use_dictionary=_DICTIONARY_ENCODED
    ) as writer:
        for start, end in pairwise(sorted({0, *cuts.tolist(), len(lines)})):
            writer.write_table(lines[start:end])
    return sink.getvalue().to_pybytes()
