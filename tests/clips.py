"""Writes video clips with subtitles over a moving picture."""

from functools import lru_cache

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

RATE = 25  # frames a second
# The options that make an encoder quick, for those that have any
QUICK = {"libx264": {"preset": "veryfast"}, "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"}}


@lru_cache(maxsize=2)
def _scenery(seed, width, height):
    """Soft shapes of several sizes, twice as wide as a frame."""
    rng = np.random.default_rng(seed)
    layers = []
    for cells, weight in ((3, 140), (12, 50), (48, 20)):
        noise = rng.random((cells, 4 * cells, 3), "f4")
        layers.append(
            weight * cv2.resize(noise, (2 * width, height), interpolation=cv2.INTER_CUBIC)
        )
    return np.clip(sum(layers), 0, 255).astype(np.uint8)


def picture(time, text, size, shot_seconds=4):
    """Return the frame at a time: a subtitle over a pan, which cuts to a new scene each shot."""
    width, height = size
    left = int(time % shot_seconds / shot_seconds * width / 2)
    image = Image.fromarray(_scenery(int(time // shot_seconds), *size)[:, left : left + width])
    font = ImageFont.load_default(height // 16)
    place = (width / 2, 0.88 * height)
    outline = {"stroke_width": height // 360, "stroke_fill": "black"}
    ImageDraw.Draw(image).text(place, text, "white", font, "mm", **outline)
    return image


def write_clip(path, seconds, captions=(), codec="libx264", size=(640, 360), **options):
    """Write a clip. Each caption is a start, an end and a text. `options` go to the container."""
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, RATE, options={"threads": "1", **QUICK.get(codec, {})})
        stream.cctx.width, stream.cctx.height = size
        if codec != "libx264":
            stream.cctx.bit_rate = 6 * size[0] * size[1]
        for number in range(round(seconds * RATE)):
            time = number / RATE
            text = "".join(text for start, end, text in captions if start <= time < end)
            container.mux(stream.encode(av.VideoFrame.from_image(picture(time, text, size))))
        container.mux(stream.encode())
    return path
