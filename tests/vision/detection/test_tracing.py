"""Lines traced from maps that are drawn here, with no network."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from scriptid.vision.detection.forks import fork_points
from scriptid.vision.detection.maps import CELL, Map
from scriptid.vision.detection.tracing import trace


def traced(cores):
    """Return each line's left, right and middle, for a map with two rows to a cell."""
    maps = np.zeros((len(Map), len(cores) // 2, cores.shape[1]), "f4")
    maps[Map.UPPER_CORE] = np.where(cores[0::2], 5, -5)
    maps[Map.LOWER_CORE] = np.where(cores[1::2], 5, -5)
    lines = [line.centerline / (CELL, CELL / 2) for line in trace(maps, np.eye(2, 3))]
    return sorted((points[0, 0], points[-1, 0], round(points[:, 1].mean())) for points in lines)


@pytest.fixture
def two_lines():
    cores = np.zeros((40, 100), bool)
    cores[10:14, 10:90] = cores[20:24, 10:90] = True
    return cores


def test_a_drop_capital_that_touches_two_lines_leaves_them_apart(two_lines):
    two_lines[12:22, 2:10] = True
    assert traced(two_lines) == [(2, 9, 17), (10, 90, 12), (10, 90, 22)]


def test_a_stroke_between_two_lines_does_not_make_them_one(two_lines):
    two_lines[14:20, 50] = True
    assert traced(two_lines) == [(10, 50, 12), (10, 50, 22), (51, 90, 12), (51, 90, 22)]


def test_a_small_hole_does_not_break_a_line(two_lines):
    two_lines[11:13, 40:44] = False
    assert traced(two_lines) == [(10, 90, 12), (10, 90, 22)]


@given(arrays(bool, (6, 30)))
def test_forks_are_cut_alike_from_either_side_and_only_inside_a_core(mask):
    cores = mask.astype(int)
    cut, mirrored = np.zeros((2, *mask.shape), bool)
    cut[fork_points(cores)] = True
    mirrored[fork_points(cores[:, ::-1])] = True
    assert (cut == mirrored[:, ::-1]).all()
    assert mask[cut].all()
