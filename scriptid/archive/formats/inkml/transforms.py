"""Reads an InkML `canvasTransform`, which says where a device's points lie on the page."""

from xml.etree.ElementTree import Element

import numpy as np

from scriptid.errors import UnreadablePage

# A row for the new X and one for the new Y. Each has the factors of the old X and Y, and a shift.
Affine = tuple[tuple[float, ...], ...]

IDENTITY: Affine = ((1, 0, 0), (0, 1, 0))


def affine_of(transform: Element) -> Affine:
    """Return what a transform's first mapping does to X and Y. A second one is only its inverse."""
    outermost = transform.find("mapping")
    if outermost is None:
        return IDENTITY
    rows = dict(zip("XY", IDENTITY, strict=True))
    for mapping in outermost.iter("mapping"):  # itself, and any that it is made of
        kind = mapping.get("type", "unknown")
        targets = _bound_channels(mapping, "target")
        if kind == "affine":
            rows |= _affine_rows(mapping, targets)
        elif kind in {"table", "mathml"} and {"X", "Y"} & targets.keys():
            raise UnreadablePage(
                f"the InkML maps its points by a {kind} mapping, which is not read"
            )
    return rows["X"], rows["Y"]


def transformed(points: np.ndarray, transform: Affine) -> np.ndarray:
    """Apply a transform to rows of x and y."""
    if transform == IDENTITY:
        return points
    matrix = np.array(transform)
    return points @ matrix[:, :2].T + matrix[:, 2]


def _affine_rows(mapping: Element, targets: dict[str, int]) -> dict[str, tuple[float, ...]]:
    """Return the row of an `Affine` for each of X and Y that an affine mapping produces."""
    text = mapping.findtext("affine") or ""
    matrix = [[float(cell) for cell in row.split()] for row in text.split(",") if row.strip()]
    sources = _bound_channels(mapping, "source")
    rows = {}
    for target in {"X", "Y"} & targets.keys():
        *factors, shift = matrix[targets[target]]
        of_x_and_y = (factors[sources[name]] if name in sources else 0 for name in "XY")
        rows[target] = (*of_x_and_y, shift)
    return rows


def _bound_channels(mapping: Element, side: str) -> dict[str, int]:
    """Return each channel's index from 0 on the "source" or the "target" side of a mapping.

    If the mapping binds no channel on that side, X and Y come first.
    """
    binds = [bind for bind in mapping.findall("bind") if bind.get(side)]
    indexes = {
        bind.attrib[side].upper(): int(bind.get("column", number)) - 1
        for number, bind in enumerate(binds, 1)
    }
    return indexes or {"X": 0, "Y": 1}
