"""The methods' parts, on shapes whose answers are known."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.methods import em_neural, filters, ribbons, structural

CUP = np.pad(np.ones((20, 20), np.uint8), 4)
CUP[:18, 9:19] = 0


@given(st.lists(st.integers(0, 50), max_size=20), st.integers(0, 120))
def test_every_inked_line_is_in_one_run_in_order(widths, least):
    runs = ribbons.group_lines(widths, least)
    assert [n for run in runs for n in run] == [n for n, width in enumerate(widths) if width]
    assert len(runs) < 2 or all(sum(widths[n] for n in run) >= least / 2 for run in runs)
    assert least or all(len(run) == 1 for run in runs)


def test_a_ribbon_is_the_same_whatever_the_ground_and_the_spaces():
    def strip(gap):
        letter = np.pad(CUP, ((10, 10), (0, gap)))
        return 220 - 180 * np.hstack([letter] * 3)

    ribbon = ribbons.binarise(strip(15))
    assert ribbon.shape == (ribbons.ROWS, 3 * (20 + ribbons.SPACE))
    assert np.array_equal(ribbon, ribbons.binarise(255 - strip(60)))


def test_thinning_leaves_one_stroke_with_two_ends():
    skeleton = ribbons.thin(CUP)
    assert cv2.connectedComponents(skeleton)[0] == 2
    assert not cv2.erode(skeleton, np.ones((2, 2), np.uint8)).any()
    assert np.count_nonzero(ribbons.branches(skeleton) == 1) == 2


def test_a_cup_holds_water_from_above_and_has_one_upward_concavity():
    assert structural.reservoirs(CUP) == [14 * 10, 0, 0, 0]
    assert structural.upward_concavities(CUP).tolist() == [18]
    assert structural.upward_concavities(CUP[::-1]).tolist() == []


@pytest.mark.parametrize("bank", [filters.gabor_bank((4,), 8), filters.log_gabor_bank(4, 8)])
def test_stripes_excite_the_filter_of_their_direction(bank):
    wave = np.sin(np.arange(ribbons.BLOCK_SIDE) * 2 * np.pi * 4 / ribbons.PITCH)
    upright = np.tile(wave, (ribbons.BLOCK_SIDE, 1)).astype("f4")
    assert [filters.energies(b, bank).argmax() for b in (upright, upright.T.copy())] == [0, 4]


def test_the_penalty_makes_the_networks_unlike_and_they_still_learn():
    rng = np.random.default_rng(0)
    labels = np.arange(300) % 3
    samples = rng.normal(size=(300, 12)) + 3 * np.tile(np.eye(3), 4)[labels]
    likeness = []
    for penalty in (0, em_neural.PENALTY):
        learnt = em_neural.fit(samples, labels, penalty=penalty)
        assert np.mean(em_neural.score(learnt, samples).argmax(axis=1) == labels) > 0.95
        maps = (learnt["inner"] @ learnt["outer"][:, :-1]).reshape(em_neural.NETWORKS, -1)
        likeness.append(np.mean(np.corrcoef(maps)[np.triu_indices(len(maps), 1)] ** 2))
    assert likeness[1] < 0.1 < 0.5 < likeness[0]
