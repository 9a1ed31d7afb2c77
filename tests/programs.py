"""Helpers for tests that need an outside program."""

import os
import shutil

import pytest

from scriptid.recognition.engines import tesseract


def require(is_there, reason):
    """Skip a test that lacks its program, or in CI fail it."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def tesseract_models():
    return tesseract.installed() if shutil.which("tesseract") else set()
