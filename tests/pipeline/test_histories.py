"""Whatever has happened to an archive and its runs, the index ends up as one built from nothing."""

import pytest

from tests.histories import play


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.usefixtures("standin")
def test_after_any_history_the_index_equals_a_new_one(tmp_path, seed):
    play(tmp_path, seed, rounds=4)
