"""Measures how much text of each script a page has, and whether it is only a stamp or the like.

The result is the column `text_amounts` of `pages`. A document's scripts are worked out from that
column alone, so that no query of documents has to read every line.

The arrays here cover all pages of a shard at once. An entry is one script of one page, as in the
column `scripts`. An amount is a total length of lines, measured in sides of a square with the
page's area.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index.schema import BOX, PAGES

USUAL_AMOUNT = 10.0  # for a page whose lines are not known
# A banner, stamp or shelfmark has at most this many lines, and at most this amount.
FEW_LINES = 5
SMALL_AMOUNT = 4.0
# The margin is this fraction of the page on each side. The page's body is in the script that has
# the most text inside the margins.
MARGIN = 0.2
# A few lines outside the body stand apart if they are in the margin, or have less than this share.
MINOR_SHARE = 0.15


def text_amounts(pages: pa.Table, regions: pa.Table, text: pa.Table) -> pa.Array:
    """Return the column `text_amounts`, which has an entry for each of a page's `scripts`.

    The entry's `amount` is its length of text, and `apart` is how much of that is in a stamp or
    the like. `share` is its share of the page without those. `position` says how far down the page
    it lies, from 0 to 1, and is null unless it has only a few lines.
    """
    scripts = pages["scripts"].combine_chunks()
    page_of_entry = pc.list_parent_indices(scripts).to_numpy()
    codes = scripts.flatten().field("script")
    shares = _numbers(scripts.flatten().field("share"))
    keys = _keys(pages["page_id"].take(page_of_entry), codes)
    lines = _Lines(pages, regions, keys)

    def sum_per_entry(line_values: np.ndarray) -> np.ndarray:
        return np.bincount(lines.entry, line_values, len(keys))

    def page_total(entry_values: np.ndarray) -> np.ndarray:
        """Give each entry the sum over all entries of its page."""
        return np.bincount(page_of_entry, entry_values, len(pages))[page_of_entry]

    line_length = sum_per_entry(lines.length)
    line_count = sum_per_entry(np.ones(len(lines.entry)))

    def mean_by_length(line_values: np.ndarray) -> np.ndarray:
        return _ratio(sum_per_entry(lines.length * line_values), line_length)

    # A share also counts the words inside other scripts' lines, so `amount` may exceed the length
    # of the script's own lines.
    page_length = page_total(line_length)
    amount = shares * np.where(page_length > 0, page_length, USUAL_AMOUNT)
    is_mostly_own_lines = amount < 2 * line_length
    has_few_lines = (line_count > 0) & (line_count <= FEW_LINES)
    is_small = has_few_lines & (amount <= SMALL_AMOUNT) & is_mostly_own_lines

    is_inside_margins = (abs(lines.centre - 0.5) < 0.5 - MARGIN).all(axis=1)
    length_inside = sum_per_entry(lines.length * is_inside_margins)
    body_entry = _largest_entry(length_inside, page_of_entry, len(pages))[page_of_entry]
    is_outside_body = lines.outside(body_entry[lines.entry], len(keys))
    is_marginal = ~is_inside_margins | (shares < MINOR_SHARE)[lines.entry]
    apart = amount * mean_by_length(is_outside_body & is_small[lines.entry] & is_marginal)

    page_confidence = _numbers(pages["confidence"])[page_of_entry]
    main_script = pages["script"].take(page_of_entry)
    is_main = pc.equal(codes, main_script).fill_null(False).to_numpy(zero_copy_only=False)
    line_confidence = mean_by_length(lines.confidence)
    confidence = np.where(is_main | (line_count == 0), page_confidence, line_confidence)
    fields = {
        "script": codes,
        "language": _languages(keys, text),
        "confidence": confidence.round(2),
        "amount": amount.round(2),
        "apart": apart.round(2),
        "share": _ratio(amount - apart, page_total(amount - apart)).round(2),
        "position": pa.array(mean_by_length(lines.centre[:, 1]).round(2), mask=~is_small),
    }
    kind = PAGES.field("text_amounts").type
    entries = pa.table(fields).select(kind.value_type.names).to_struct_array().combine_chunks()
    offsets = np.searchsorted(page_of_entry, np.arange(len(pages) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, entries).cast(kind)


class _Lines:
    """The lines of many pages, as arrays with a row for each line.

    `entry` is the position of the line's page and script in `keys`. Lines without one are left out.
    `top_left`, `bottom_right` and `centre` are x and y as fractions of the page's width and height.
    """

    def __init__(self, pages: pa.Table, regions: pa.Table, keys: pa.Array) -> None:
        lines = regions.select(["page_id", "level", "script", "confidence", *BOX])
        lines = lines.filter(pc.field("level") == "line")
        entry = pc.index_in(_keys(lines["page_id"], lines["script"]), keys)
        lines = lines.filter(entry.is_valid())
        page_of_line = pc.index_in(lines["page_id"], pages["page_id"])
        page_size = _pairs(pages.select(["width", "height"]).take(page_of_line), "width", "height")
        page_size = np.maximum(page_size, 1)
        corner = _pairs(lines, "x", "y")
        size = _pairs(lines, "width", "height")

        self.entry = entry.drop_null().to_numpy()
        self.length = size.max(axis=1) / np.sqrt(page_size.prod(axis=1))
        self.top_left = corner / page_size
        self.bottom_right = (corner + size) / page_size
        self.centre = (self.top_left + self.bottom_right) / 2
        self.confidence = _numbers(lines["confidence"])

    def outside(self, body: np.ndarray, entry_count: int) -> np.ndarray:
        """Say of each line whether its centre lies outside the box around its page's body.

        `body` has for each line the entry whose lines are that body, or -1 if the page has none.
        """
        top_left = np.full((entry_count, 2), np.inf)
        bottom_right = np.full((entry_count, 2), -np.inf)
        np.minimum.at(top_left, self.entry, self.top_left)
        np.maximum.at(bottom_right, self.entry, self.bottom_right)
        is_beyond = (self.centre < top_left[body]) | (self.centre > bottom_right[body])
        return (body >= 0) & is_beyond.any(axis=1)


def _largest_entry(values: np.ndarray, page_of_entry: np.ndarray, page_count: int) -> np.ndarray:
    """Return for each page its entry with the largest value, or -1 if none is above 0."""
    order = np.lexsort((-values, page_of_entry))  # by page, and then the largest value first
    _, first_of_page = np.unique(page_of_entry[order], return_index=True)
    best = order[first_of_page]
    largest = np.full(page_count, -1)
    largest[page_of_entry[best]] = np.where(values[best] > 0, best, -1)
    return largest


def _languages(keys: pa.Array, text: pa.Table) -> pa.Array:
    """Return for each entry the language in which OCR has read most of its letters, or null."""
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
    """Join page ids and scripts into one text for each row, by which an entry is looked up."""
    return pc.binary_join_element_wise(page_ids, scripts, " ").combine_chunks()


def _numbers(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Return a column as floats, with 0 for null."""
    return np.asarray(column.fill_null(0), float)


def _pairs(rows: pa.Table, first: str, second: str) -> np.ndarray:
    """Return two columns side by side, as floats."""
    return np.column_stack([_numbers(rows[first]), _numbers(rows[second])])


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Divide `part` by `whole`, or by 1 where that is 0."""
    return part / np.where(whole > 0, whole, 1)
