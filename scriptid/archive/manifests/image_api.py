"""The IIIF Image API: what a service says of an image, and the URLs of its sizes."""

import math
from typing import Any, NamedTuple, Self

Node = dict[str, Any]


class Image(NamedTuple):
    """The region of an image that is a page. A stored route holds these fields."""

    width: int
    height: int
    orientation: int = 1  # as in EXIF
    widest: int = 0  # the most pixels across that the service gives, or 0 until it has said

    def described(self, service: Node, region: str) -> Self:
        """Take the size and limits from `info.json`, or from a copy of it in a manifest."""
        width, height = int(service["width"]), int(service["height"])
        if region == "square":
            width = height = min(width, height)
        elif region != "full":
            x, y, across, down = map(float, region.removeprefix("pct:").split(","))
            if region.startswith("pct:"):
                x, across = x * width / 100, across * width / 100
                y, down = y * height / 100, down * height / 100
            width, height = round(min(across, width - x)), round(min(down, height - y))
        if min(width, height) < 1:
            raise ValueError("the region lies outside the image")
        profile = service.get("profile")  # version 2 states its limits there
        parts = [service, *(profile if isinstance(profile, list) else [profile])]
        most = {k: v for part in parts if isinstance(part, dict) for k, v in part.items() if v}
        wide = int(most.get("maxWidth", width))
        tall = int(most.get("maxHeight", most.get("maxWidth", height)))
        area = int(most.get("maxArea", width * height))
        widest = min(width, wide, tall * width // height, math.isqrt(area * width // height))
        while widest > 1 and widest * math.ceil(widest * height / width) > area:
            widest -= 1
        return self._replace(width=width, height=height, widest=max(widest, 1))


def at_width(url: str, width: int) -> str:
    """Only a width is given, since every server from level 1 takes that."""
    front, _, rotation, name = url.rsplit("/", 3)
    return f"{front}/{width},/{rotation}/{name}"


def larger_images(service: Node, root: str, width: int) -> list[str]:
    """Return the URLs of what a service of level 0 has that is wider than this, largest first."""
    is_version_3 = "image/3/" in str(service.get("@context"))
    sizes = {int(service["width"]): "max" if is_version_3 else "full"}
    for size in service.get("sizes", ()):
        # Files lie only under the one spelling that each version prescribes.
        sizes[int(size["width"])] = f"{size['width']},{size['height'] if is_version_3 else ''}"
    wider = sorted((across for across in sizes if across > width), reverse=True)
    return [f"{root}/full/{sizes[across]}/0/default.jpg" for across in wider]
