"""Whatever has happened to an archive, its OUT and its runs, no text is lost."""

import pytest

from tests.text_histories import play


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.usefixtures("standin")
def test_no_history_loses_text(tmp_path, seed):
    play(tmp_path, seed, rounds=3)
