"""Limits on the size of one file. Each lies well above what libraries hold."""

from scriptid.errors import UnreadablePage

# A broadsheet at 600 dpi has 270 million pixels, and a wall map at 400 dpi about 500 million.
PAGE_PIXELS = 600_000_000
# Past this, a page in colour is decoded in ways that are slower and need less memory.
LARGE_PAGE_PIXELS = 150_000_000
# An image is held in memory whole. What cannot be read by range is copied to a temporary file.
FILE_BYTES = 2 * 1024**3
# The longest volumes have some ten thousand pages, and a bag holds several files for each.
MEMBERS = 500_000
# A ZIP of page images, in an item's TAR, in a delivery's ZIP.
NESTING = 3
# METS, scandata and IIIF take about 5 KB a page at their wordiest.
METADATA_BYTES = 64 * 1024**2
# A list is held in memory, and this is about two million paths.
LIST_BYTES = 256 * 1024**2


def check(amount: int, limit: int, unit: str) -> None:
    """Raise `UnreadablePage` if `amount` is over `limit`. `unit` says what was counted."""
    if amount > limit:
        raise UnreadablePage(f"too large: {amount:,} {unit}, and the limit is {limit:,}")
