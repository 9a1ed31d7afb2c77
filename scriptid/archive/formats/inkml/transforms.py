"""Reads an InkML `canvasTransform`, which says where a device's points lie on the page."""

from xml.etree.ElementTree import Element

import numpy as np

from scriptid.errors import UnreadablePage

Affine = tuple[tuple[float, ...], ...]  # for each of X and Y, the factors of X and Y, and a shift

IDENTITY: Affine = ((1, 0, 0), (0, 1, 0))


def affine_of(transform: Element) -> Affine:
    """Return the first mapping. A second one is its inverse."""
    rows = dict(zip("XY", IDENTITY, strict=True))
    first = transform.find("mapping")
    for mapping in () if first is None else first.iter("mapping"):
        kind = mapping.get("type", "unknown")
        targets = _bound(mapping, "target")
        if kind == "affine":
            rows |= _rows(mapping, targets)
        elif kind in {"table", "mathml"} and {"X", "Y"} & targets.keys():
            raise UnreadablePage(
                f"the InkML maps its points by a {kind} mapping, which is not read"
            )
    return rows["X"], rows["Y"]


def transformed(points: np.ndarray, transform: Affine) -> np.ndarray:
    if transform == IDENTITY:
        return points
    matrix = np.array(transform)
    return points @ matrix[:, :2].T + matrix[:, 2]


def _rows(mapping: Element, targets: dict[str, int]) -> dict[str, tuple[float, ...]]:
    text = mapping.findtext("affine") or ""
    matrix = [[*map(float, row.split())] for row in text.split(",") if row.strip()]
    sources = _bound(mapping, "source")
    rows = {}
    for name in {"X", "Y"} & targets.keys():
        *factors, shift = matrix[targets[name]]
        rows[name] = (*(factors[sources[s]] if s in sources else 0 for s in "XY"), shift)
    return rows


def _bound(mapping: Element, side: str) -> dict[str, int]:
    """Return the places of the channels on one side of a mapping. Unbound, X and Y come first."""
    binds = [bind for bind in mapping.findall("bind") if bind.get(side)]
    places = {
        bind.attrib[side].upper(): int(bind.get("column", number)) - 1
        for number, bind in enumerate(binds, 1)
    }
    return places or {"X": 0, "Y": 1}
