"""The IIIF Image API: what a service says of an image, and the URLs of its sizes.

An image's URL is `ROOT/REGION/SIZE/ROTATION/QUALITY.FORMAT`, and `ROOT/info.json` describes it. A
service of level 0 has only the sizes that it lists. From level 1 it makes any size.
"""

import json
import math
import re
from typing import NamedTuple, Self

from scriptid.archive.manifests.json_ld import Node, as_list, id_of, type_of

# The kinds of `File.detail` for a page that has a service. Indexes store them.
SCALING_SERVICE = "iiif"  # the values are the fields of `Image`
FIXED_SIZES_SERVICE = "iiif sizes"  # the one value is the service's root

_IMAGE_API = re.compile(r"ImageService|iiif\.io/api/image|iiif/image-api")
_VERSION_1 = re.compile(r"image-api/|image/1/|ImageService1")
_VERSION_3 = re.compile(r"image/3/|ImageService3")
_LIMIT = re.compile('"max[WHA]')  # maxWidth, maxHeight or maxArea, as a key in JSON


class Image(NamedTuple):
    """The region of an image that is a page. Indexes store these fields, in this order."""

    width: int
    height: int
    orientation: int = 1  # as in EXIF
    widest: int = 0  # the most pixels across that the service gives, or 0 until it has said

    def with_service_info(self, service: Node, region: str) -> Self:
        """Take the size and limits from `info.json`, or from a copy of it in a manifest."""
        width, height = _size_of_region(region, int(service["width"]), int(service["height"]))
        if min(width, height) < 1:
            raise ValueError("the region lies outside the image")
        widest = _widest_allowed(service, width, height)
        return self._replace(width=width, height=height, widest=widest)


def is_image_service(service: Node) -> bool:
    return bool(id_of(service) and _IMAGE_API.search(_self_description(service)))


def makes_any_size(service: Node) -> bool:
    """Say whether this is an image service of level 1 or above."""
    return is_image_service(service) and "level0" not in _self_description(service)


def states_size_and_limits(service: Node) -> bool:
    """Say whether a service's description has the image's size, and any limit on requests."""
    has_size = service.get("width") and service.get("height")
    return bool(has_size and _LIMIT.search(json.dumps(service)))


def service_root(service_id: str) -> str:
    return service_id.removesuffix("/info.json").rstrip("/")


def full_size_url(service: Node, region: str) -> str:
    """Return the URL of a region as an unturned JPEG, in the words of the service's version."""
    description = _self_description(service)
    size = "max" if _VERSION_3.search(description) else "full"
    quality = "native" if _VERSION_1.search(description) else "default"
    return f"{service_root(id_of(service))}/{region}/{size}/0/{quality}.jpg"


def at_width(url: str, width: int) -> str:
    """Return an image's URL for another width. Every server from level 1 takes a width alone."""
    root_and_region, _size, rotation, name = url.rsplit("/", 3)
    return f"{root_and_region}/{width},/{rotation}/{name}"


def larger_images(service: Node, root: str, width: int) -> list[str]:
    """Return the URLs of the sizes wider than this that a service of level 0 has, largest first."""
    is_version_3 = "image/3/" in str(service.get("@context"))
    size_by_width = {int(service["width"]): "max" if is_version_3 else "full"}
    for size in service.get("sizes", ()):
        # These are plain files, so each has only the one spelling that its version prescribes.
        height = size["height"] if is_version_3 else ""
        size_by_width[int(size["width"])] = f"{size['width']},{height}"
    wider = sorted((each for each in size_by_width if each > width), reverse=True)
    return [f"{root}/full/{size_by_width[each]}/0/default.jpg" for each in wider]


def _self_description(service: Node) -> str:
    """Return a service's type, context and profile in one text, which names its API and level."""
    profiles = (each for each in as_list(service.get("profile")) if isinstance(each, str))
    return " ".join([type_of(service), str(service.get("@context")), *profiles])


def _size_of_region(region: str, full_width: int, full_height: int) -> tuple[int, int]:
    """Return the size of a region such as `square` or `pct:0,0,50,100`, cut to fit the image."""
    if region == "full":
        return full_width, full_height
    if region == "square":
        side = min(full_width, full_height)
        return side, side
    x, y, width, height = map(float, region.removeprefix("pct:").split(","))
    if region.startswith("pct:"):
        x, width = x * full_width / 100, width * full_width / 100
        y, height = y * full_height / 100, height * full_height / 100
    return round(min(width, full_width - x)), round(min(height, full_height - y))


def _widest_allowed(service: Node, width: int, height: int) -> int:
    """Return the greatest width at which a region of this size is within the service's limits."""
    stated: Node = {}
    for node in (service, *as_list(service.get("profile"))):  # version 2 has them in the profile
        if isinstance(node, dict):
            stated |= {key: value for key, value in node.items() if value}
    max_width = int(stated.get("maxWidth", width))
    max_height = int(stated.get("maxHeight") or stated.get("maxWidth", height))
    max_area = int(stated.get("maxArea", width * height))
    widest = min(
        width, max_width, max_height * width // height, math.isqrt(max_area * width // height)
    )
    # The server may round the height up.
    while widest > 1 and widest * math.ceil(widest * height / width) > max_area:
        widest -= 1
    return max(widest, 1)
