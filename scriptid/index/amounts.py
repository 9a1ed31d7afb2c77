"""How much text of each script a page has, and whether it is a stamp or the like.

A document's answer follows from this alone, so that no query of it has to read every line.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index.schema import BOX, PAGES

# An amount is a length of lines, in sides of a square as large as the page.
USUAL_AMOUNT = 10.0  # for a page whose lines are not known
# A banner, stamp or shelfmark has at most this many lines, and this amount.
FEW_LINES, LITTLE = 5, 4.0
MARGIN = 0.2  # of each side of the page. The text within says which script the body is in
MINOR = 0.15  # of the page's text: lines outside the body are apart if less, or in the margin


def text_amounts(pages: pa.Table, regions: pa.Table, text: pa.Table) -> pa.Array:
    """Return the column `text_amounts`, which has an entry for each of a page's `scripts`."""
    scripts = pages["scripts"].combine_chunks()
    page = pc.list_parent_indices(scripts).to_numpy()
    codes, shares = scripts.flatten().field("script"), _numbers(scripts.flatten().field("share"))
    keys = _keys(pages["page_id"].take(page), codes)
    lines = _Lines(pages, regions, keys)

    def per_entry(values: np.ndarray) -> np.ndarray:
        return np.bincount(lines.entry, values, len(keys))

    def per_page(values: np.ndarray) -> np.ndarray:
        return np.bincount(page, values, len(pages))[page]

    # A share also counts the words inside other scripts' lines.
    own, count = per_entry(lines.length), per_entry(np.ones(len(lines.entry)))
    amount = shares * np.where(per_page(own) > 0, per_page(own), USUAL_AMOUNT)
    is_few = (count > 0) & (count <= FEW_LINES) & (amount <= LITTLE) & (amount < 2 * own)

    is_inner = (abs(lines.centre - 0.5) < 0.5 - MARGIN).all(axis=1)
    body = _largest(per_entry(lines.length * is_inner), page, len(pages))[page]
    is_outside = lines.outside(body[lines.entry], len(keys))
    is_apart = is_outside & is_few[lines.entry] & (~is_inner | (shares < MINOR)[lines.entry])
    apart = amount * _ratio(per_entry(lines.length * is_apart), own)

    of_page = _numbers(pages["confidence"])[page]
    is_main = pc.equal(codes, pages["script"].take(page)).fill_null(False).to_numpy(False)
    of_lines = _ratio(per_entry(lines.length * lines.confidence), own)
    position = _ratio(per_entry(lines.length * lines.centre[:, 1]), own)
    fields = {
        "script": codes,
        "language": _languages(keys, text),
        "confidence": np.where(is_main | (count == 0), of_page, of_lines).round(2),
        "amount": amount.round(2),
        "apart": apart.round(2),
        "share": _ratio(amount - apart, per_page(amount - apart)).round(2),
        "position": pa.array(position.round(2), mask=~is_few),
    }
    kind = PAGES.field("text_amounts").type
    entries = pa.table(fields).select(kind.value_type.names).to_struct_array().combine_chunks()
    offsets = np.searchsorted(page, np.arange(len(pages) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, entries).cast(kind)


class _Lines:
    """The lines of many pages, as parts of their page's width and height."""

    def __init__(self, pages: pa.Table, regions: pa.Table, keys: pa.Array) -> None:
        lines = regions.select(["page_id", "level", "script", "confidence", *BOX])
        lines = lines.filter(pc.field("level") == "line")
        entry = pc.index_in(_keys(lines["page_id"], lines["script"]), keys)
        lines, self.entry = lines.filter(entry.is_valid()), entry.drop_null().to_numpy()
        owners = pages.select(BOX[2:]).take(pc.index_in(lines["page_id"], pages["page_id"]))
        size = np.maximum(np.column_stack([_numbers(owners[name]) for name in BOX[2:]]), 1)
        box = np.column_stack([_numbers(lines[name]) for name in BOX])
        self.length = box[:, 2:].max(axis=1) / np.sqrt(size.prod(axis=1))
        self.low, self.high = box[:, :2] / size, (box[:, :2] + box[:, 2:]) / size
        self.centre, self.confidence = (self.low + self.high) / 2, _numbers(lines["confidence"])

    def outside(self, body: np.ndarray, entries: int) -> np.ndarray:
        """Say of each line whether it lies beyond all those of the entry given for it, if any."""
        low, high = np.full((entries, 2), np.inf), np.full((entries, 2), -np.inf)
        np.minimum.at(low, self.entry, self.low)
        np.maximum.at(high, self.entry, self.high)
        return (body >= 0) & ((self.centre < low[body]) | (self.centre > high[body])).any(axis=1)


def _largest(values: np.ndarray, page: np.ndarray, pages: int) -> np.ndarray:
    """Return each page's entry with the largest value above 0, or else -1."""
    order = np.lexsort((-values, page))
    firsts = order[np.unique(page[order], return_index=True)[1]]
    largest = np.full(pages, -1)
    largest[page[firsts]] = np.where(values[firsts] > 0, firsts, -1)
    return largest


def _languages(keys: pa.Array, text: pa.Table) -> pa.Array:
    """Return the language of most of each entry's text."""
    lines = pa.table(
        {
            "key": _keys(text["page_id"], text["script"]),
            "language": text["language"],
            "letters": pc.utf8_length(text["text"]),
        }
    ).drop_null()
    sums = lines.group_by(["key", "language"], use_threads=False).aggregate([("letters", "sum")])
    sums = sums.sort_by([("letters_sum", "descending"), ("language", "ascending")])
    return sums["language"].take(pc.index_in(keys, sums["key"])).combine_chunks()


def _keys(page_ids: pa.ChunkedArray, scripts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(page_ids, scripts, " ").combine_chunks()


def _numbers(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return np.asarray(column.fill_null(0), float)


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, 1)
