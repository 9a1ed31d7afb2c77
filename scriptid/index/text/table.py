"""The columns of `text`, and its files, which are laid out for searching."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from scriptid.index.schema import OWNER, PAGES, TEXT_LINE
from scriptid.index.text.folding import fold, is_hyphenated

TEXT = pa.schema(
    [*map(PAGES.field, OWNER), *TEXT_LINE, ("folded", pa.string()), ("hyphenated", pa.bool_())]
)
GROUP_LINES = 10_000  # a hit costs the reading of its whole row group
_OF_WORDS = TEXT.field("words").type.value_type.names
_LEAVES = [*TEXT.names, *(f"words.list.element.{name}" for name in _OF_WORDS)]
# Every search reads all of `folded`, which then takes a third of the time.
_CODECS = dict.fromkeys(_LEAVES, "zstd") | {"folded": "lz4"}
_CODED = [name for name in _LEAVES if name not in ("text", "folded")]


def with_folded(lines: pa.Table) -> pa.Table:
    texts = lines["text"].fill_null("").to_pylist()
    lines = lines.append_column("folded", pa.array(map(fold, texts), pa.string()))
    return lines.append_column("hyphenated", pa.array(map(is_hyphenated, texts), pa.bool_()))


def text_to_parquet(lines: pa.Table) -> bytes:
    """End each row group with a page, so that no phrase spans two."""
    ends = pc.run_end_encode(lines["page_id"].combine_chunks()).run_ends.to_numpy()
    cuts = ends[np.diff(ends // GROUP_LINES, prepend=0) > 0]
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(sink, lines.schema, compression=_CODECS, use_dictionary=_CODED) as writer:
        for start, end in pairwise(sorted({0, *cuts.tolist(), len(lines)})):
            writer.write_table(lines[start:end])
    return sink.getvalue().to_pybytes()
