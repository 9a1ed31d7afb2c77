import os

import pytest


def require(is_there, reason):
    """Skip a test that lacks its program, or in CI fail it."""
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
