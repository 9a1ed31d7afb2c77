"""Tesseract's script detector at its quickest: in this process, loaded once, on one thread.

It needs Debian's tesseract-ocr and tesseract-ocr-osd.
"""

import os
import subprocess
from functools import cache
from typing import Any

import numpy as np

from scriptid.errors import UsageError
from scriptid.scripts import NO_TEXT, UNKNOWN, parse_script

SCRIPTS = "Arab Beng Cyrl Deva Grek Hani Hebr Jpan Knda Kore Latf Latn Mlym Taml Telu Thai".split()


@cache
def _detector() -> Any:
    os.environ["OMP_THREAD_LIMIT"] = "1"
    import tesserocr

    listing = subprocess.check_output(["tesseract", "--list-langs"], text=True)
    api = tesserocr.PyTessBaseAPI(listing.split('"')[1], "osd", tesserocr.PSM.OSD_ONLY)
    api.SetVariable("debug_file", os.devnull)
    return api


def script_of(page: np.ndarray | str) -> str:
    """Take gray pixels, or the path of a file that Tesseract is to decode itself."""
    api = _detector()
    if isinstance(page, str):
        api.SetImageFile(page)
    else:
        api.SetImageBytes(page.tobytes(), *page.shape[::-1], 1, page.shape[1])
        api.SetSourceResolution(300)
    try:
        return parse_script((api.DetectOrientationScript() or {}).get("script_name", NO_TEXT))
    except UsageError:
        return UNKNOWN
