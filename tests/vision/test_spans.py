import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scriptid.vision.spans import Spans, weighted_quantile


@given(st.lists(st.lists(st.integers(-9, 9), min_size=1, max_size=5), min_size=1, max_size=6))
def test_spans_answer_as_a_loop_would(runs):
    spans, values = Spans([*map(len, runs)]), np.concatenate(runs)
    assert [values[own].tolist() for own in spans.slices()] == runs
    assert spans.places().tolist() == [n for run in runs for n in range(len(run))]
    for ours, plain in ((spans.sum, sum), (spans.mean, np.mean), (spans.max, max)):
        assert ours(values).tolist() == [*map(plain, runs)]


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(1, 9)), min_size=1))
def test_the_weighted_median_is_numpys(pairs):
    values, weights = zip(*pairs, strict=True)
    expected = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
    assert weighted_quantile(values, weights, 0.5) == expected
