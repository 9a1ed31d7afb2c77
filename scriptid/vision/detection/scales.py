"""Run the detector at the scale that suits a page's text, and keep what other scales found."""

from scriptid.errors import UnreadablePage
from scriptid.vision.detection.maps import USUAL_HEIGHT
from scriptid.vision.detection.merging import is_long, outside, with_large_lettering
from scriptid.vision.detection.small_print import hidden_text_height
from scriptid.vision.detection.views import View
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

FIRST_PIXELS = 600_000  # shows the lines of most books at a good height
MOST_PIXELS = 250_000_000
LARGEST_SCALE = 2.5
SMALLEST_SIDE = 12  # pixels, of a view that can still show a line
MOST_RESCALES = 2
# Heights of a line, in the detector's pixels
LOWEST, HIGHEST = 10, 36  # it finds lines well between these
SMALL_AIM = 13  # what small text is enlarged to. More would cost time
HEADLINE = 50  # a line that a finer view would show this high is kept from the coarser one
# A page with few lines of running text may have large lettering, as signs and title pages do.
FEW_LINES = 8
COARSER = 2.5  # the first view's scale, over that at which such lettering is sought


def first_scale(width: int, height: int) -> float:
    return min((FIRST_PIXELS / width / height) ** 0.5, 1)


def lines_at_best_scale(page: Pyramid, first: View) -> list[Line]:
    """Return a page's lines, given the first view of it."""
    view = first
    height = hidden_text_height(page, first) or first.text_height
    headlines: list[Line] = []  # too large for the last view
    captions: list[Line] = []  # too small for it
    for _ in range(MOST_RESCALES):
        # Once rescaled, a view may be a little short of the aim.
        lowest = LOWEST if view is first else LOWEST - 1
        if height and lowest <= height <= HIGHEST:
            break
        scale = _better_scale(page, view.scale, height)
        if abs(scale / view.scale - 1) < 0.1 or min(page.size) * scale < SMALLEST_SIDE:
            break
        if scale < view.scale:
            small = [line for line in view.lines if line.height * scale < LOWEST]
            captions += outside([*filter(is_long, small)], captions)
        else:
            least = max(HEADLINE / scale, LOWEST / view.scale)
            headlines += outside([line for line in view.lines if line.height > least], headlines)
        view = view.at_scale(page, scale)
        height = view.text_height
    lines = headlines + outside(view.lines, headlines)
    lines += outside(captions, lines)

    is_sparse = sum(is_long(line, times=2) for line in lines) < FEW_LINES
    coarse = first.scale / COARSER
    if is_sparse and view.scale > 1.5 * coarse and min(page.size) * coarse > 2 * SMALLEST_SIDE:
        return with_large_lettering(lines, first.at_scale(page, coarse).lines)
    return lines


def _better_scale(page: Pyramid, scale: float, height: float | None) -> float:
    """Return the scale to try next, where lines are `height` pixels high at `scale`."""
    if height is None:  # text may go unseen because it is huge, as in a picture of one word
        return scale / COARSER
    largest = (MOST_PIXELS / page.size.prod(dtype=float)) ** 0.5
    if largest < 1 and height / scale * largest < LOWEST - 1:
        raise UnreadablePage(
            f"has lines only {height / scale:.0f} pixels high on a sheet of "
            f"{page.size[0]:,} by {page.size[1]:,}, which is too many to find at once. "
            "Cut it into parts."
        )
    aim = SMALL_AIM if height < LOWEST else USUAL_HEIGHT
    return min(scale * aim / height, largest, LARGEST_SCALE)
