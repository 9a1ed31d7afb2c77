import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from scriptid.assessment.intervals import Observation, estimate_rate
from scriptid.assessment.strata import Kind, Stratum, allocate, merge_kinds
from tests.assessment.simulation import coverage


@pytest.mark.parametrize(("right", "pages"), [(100, 100), (97, 100), (380, 400), (0, 20), (9, 20)])
def test_a_plain_sample_gets_nearly_the_exact_binomial_interval(right, pages):
    found = estimate_rate([Observation(1e6, number < right) for number in range(pages)])
    exact = binomtest(right, pages).proportion_ci()
    assert found.rate == right / pages
    assert (found.low, found.high) == pytest.approx(exact, abs=0.15 / pages)


def test_an_archive_that_is_checked_whole_has_no_uncertainty():
    found = estimate_rate([Observation(1, outcome) for outcome in (True, True, True, False)])
    assert (found.low, found.rate, found.high) == (0.75, 0.75, 0.75)


def test_pages_that_nothing_stands_for_may_go_either_way():
    found = estimate_rate([Observation(1, True)] * 6 + [Observation(1, None)], unsampled=3)
    assert (found.low, found.rate, found.high, found.checked) == (0.6, 1, 1, 6)


WEIGHTS = st.floats(1, 1e6)


@given(st.lists(st.builds(Observation, WEIGHTS, st.booleans()), min_size=1, max_size=30))
def test_an_interval_holds_its_estimate(observations):
    found = estimate_rate(observations)
    assert 0 <= found.low <= found.rate <= found.high <= 1


KINDS = st.builds(Kind, st.sampled_from(["Latn", "Deva", "Grek", "Thai"]), st.booleans())


@given(st.dictionaries(KINDS, st.integers(1, 10**6), min_size=1), st.integers(1, 500))
def test_a_draw_has_its_size_and_leaves_no_stratum_out(kinds, size):
    pages = {}
    for kind, merged in merge_kinds(kinds, size, drawn=0, earlier_pages=0).items():
        pages[Stratum(1, *merged)] = pages.get(Stratum(1, *merged), 0) + kinds[kind]
    drawn = allocate(pages, {}, size)
    assert drawn.total() == min(size, sum(kinds.values()))
    assert all(1 <= drawn[stratum] <= count for stratum, count in pages.items())


def test_intervals_hold_the_truth_in_simulated_archives():
    held, width = coverage(archives=150)
    assert np.min([*held.values()]) >= 0.93, held
    assert width < 0.05
