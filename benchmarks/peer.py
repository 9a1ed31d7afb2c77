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

# Those that the detector knows
SCRIPTS = "Arab Beng Cyrl Deva Grek Hani Hebr Jpan Knda Kore Latf Latn Mlym Taml Telu Thai".split()


@cache
def _detector() -> Any:
    os.environ["OMP_THREAD_LIMIT"] = "1"
    import tesserocr  # only now, since it reads that variable as it loads

    listing = subprocess.check_output(["tesseract", "--list-langs"], text=True)
    models_folder = listing.split('"')[1]
    api = tesserocr.PyTessBaseAPI(models_folder, "osd", tesserocr.PSM.OSD_ONLY)
    api.SetVariable("debug_file", os.devnull)
    return api


def script_of(page: np.ndarray | str) -> str:
    """Return the script that Tesseract finds in gray pixels, or in a file that it decodes."""
    api = _detector()
    if isinstance(page, str):
        api.SetImageFile(page)
    else:
        height, width = page.shape
        api.SetImageBytes(page.tobytes(), width, height, bytes_per_pixel=1, bytes_per_line=width)
        api.SetSourceResolution(300)
    try:
        return parse_script((api.DetectOrientationScript() or {}).get("script_name", NO_TEXT))
    except UsageError:
        return UNKNOWN
