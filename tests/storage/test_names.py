from hypothesis import given
from hypothesis import strategies as st

from scriptid.storage.names import natural_key


@given(st.lists(st.integers(0, 10**12), unique=True), st.sampled_from(["0123456789", "०१२३४५६७८९"]))
def test_numbers_sort_by_value_in_any_digits(numbers, digits):
    def name(number):
        return f"p{str(number).zfill(number % 5)}.tif".translate(
            str.maketrans("0123456789", digits)
        )

    assert sorted(map(name, numbers), key=natural_key) == [name(n) for n in sorted(numbers)]
