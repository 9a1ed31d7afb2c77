"""Find where the cores of two lines run into one, as at a drop capital or a long descender.

Traced whole, such a core would give one line that runs between the two. A "slice" is an unbroken
stretch of a core within one column of the map.
"""

import numpy as np

SHORTEST_FORK = 8  # columns in which a core has two slices. Fewer are a flaw in one line's core


def fork_points(cores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows and columns of the points to remove, so that each branch stands alone.

    `cores` has the number of the core at each point of the map, and 0 outside them.
    """
    columns, rows = np.nonzero(cores.T)  # down each column in turn
    starts_slice = (np.diff(rows, prepend=-2) != 1) | (np.diff(columns, prepend=-1) != 0)
    slices = np.cumsum(starts_slice) - 1
    owners = cores[rows[starts_slice], columns[starts_slice]]
    is_second = (np.diff(owners) == 0) & (np.diff(columns[starts_slice]) == 0)
    is_forked = np.bincount(owners[1:][is_second], minlength=cores.max() + 1) >= SHORTEST_FORK
    is_cut = is_forked[owners]
    if is_cut.any():
        is_cut &= _touches_two(slices, rows, columns)
    return rows[is_cut[slices]], columns[is_cut[slices]]


def _touches_two(slices: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Say which slices touch two others on one side. The arrays have an entry for each point."""
    count = slices[-1] + 1
    slice_at = np.full((rows.max() + 1, columns.max() + 2), -1)
    slice_at[rows, columns] = slices
    to_the_right = slice_at[rows, columns + 1]
    pairs = np.unique((slices * count + to_the_right)[to_the_right >= 0])
    lefts, rights = np.divmod(pairs, count)
    return (np.bincount(lefts, minlength=count) > 1) | (np.bincount(rights, minlength=count) > 1)
