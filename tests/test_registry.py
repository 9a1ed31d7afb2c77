import sys

import pytest

from scriptid.registry import Registry
from tests.plugins import added_module

PACKAGE = "scriptid.exports.formats"


def test_a_module_is_listed_at_once_and_imported_only_when_it_is_looked_up(tmp_path):
    registry = Registry(PACKAGE, "ANSWER")
    with added_module(PACKAGE, "extra", "ANSWER = 42", tmp_path):
        assert "extra" in list(registry)
        assert f"{PACKAGE}.extra" not in sys.modules
        assert registry["extra"] == 42
    assert "extra" not in registry


def test_shared_code_is_no_variant(tmp_path):
    with added_module(PACKAGE, "_shared", "ANSWER = 42", tmp_path), pytest.raises(KeyError):
        Registry(PACKAGE, "ANSWER")["_shared"]
