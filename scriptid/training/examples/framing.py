"""How each kind of line sits in its windows, since the detector never frames a line exactly."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Framing:
    """Each spread is a standard deviation, and each share is of the windows."""

    # The logarithm of the height that is cut, over the line's own height
    log_height_mean: float = -0.03
    log_height_spread: float = 0.13
    stretch_spread: float = 0.15  # of the logarithm of the letters' width
    shift_spread: float = 1.5  # pixels up or down
    tilt_spread: float = 0.013  # of the line's slope
    slant_spread: float = 0.04  # of the letters' shear
    perspective_spread: float = 0  # of the letters' growth for each pixel along the line
    most_bend: float = 0.25  # pixels by which strokes are bent
    least_height: float = 0.7  # a word without tall letters is framed as this much of a full line
    italic_share: float = 0.12  # are given an italic's slant
    neighbours_share: float = 0.6  # have other lines reaching in from above and below
    leading: tuple[float, float] = (0.9, 1.3)  # the range of those lines' distance, in heights
    lone_word_share: float = 0.12  # show only a word or two


TYPE = Framing()
HANDWRITING = Framing(
    log_height_mean=-0.06,
    log_height_spread=0.17,
    stretch_spread=0.19,
    shift_spread=2,
    tilt_spread=0.02,
    most_bend=0.75,
    italic_share=0,
    leading=(0.8, 1.4),
    lone_word_share=0.15,
)
SIGN = Framing(
    log_height_mean=0.04,
    log_height_spread=0.17,
    stretch_spread=0.26,
    shift_spread=2,
    tilt_spread=0.055,
    slant_spread=0.11,
    perspective_spread=0.002,
    least_height=0.5,
    neighbours_share=0.2,
    leading=(0.95, 1.5),
    lone_word_share=0.45,
)

NEWSPRINT = replace(TYPE, neighbours_share=0.9, lone_word_share=0.03)
NUMBERS = replace(TYPE, lone_word_share=0.6)
FORMULA = replace(TYPE, lone_word_share=0)
BOOK_HAND = replace(HANDWRITING, most_bend=0.35, lone_word_share=0.05)
PALM_LEAF = replace(HANDWRITING, neighbours_share=0.9, lone_word_share=0)
TABLET = replace(HANDWRITING, neighbours_share=0, lone_word_share=0.4)
WRITTEN_WORD = replace(
    HANDWRITING,
    log_height_mean=0.05,
    stretch_spread=0.25,
    tilt_spread=0.04,
    neighbours_share=0,
    lone_word_share=0.8,
)
REAL_LINE = replace(
    HANDWRITING,
    log_height_mean=-0.02,
    slant_spread=0.1,
    most_bend=0.8,
    neighbours_share=0,
    lone_word_share=0.1,
)
CHARACTER = replace(
    SIGN,
    stretch_spread=0.2,
    tilt_spread=0.02,
    perspective_spread=0,
    neighbours_share=0,
    lone_word_share=0,
)
