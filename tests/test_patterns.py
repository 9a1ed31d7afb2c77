import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.patterns import matches, may_match_inside


@given(
    st.lists(st.text("ab[", min_size=1, max_size=2), min_size=2, max_size=4),
    st.text("ab/*?[.", min_size=1, max_size=6),
)
def test_no_folder_with_a_wanted_file_is_passed_over(parts, pattern):
    for candidate in (pattern, "/".join(parts[:2]), f"**/{parts[-1]}", f"./{parts[0]}"):
        if matches("/".join(parts), [candidate]):
            assert may_match_inside("/".join(parts[:-1]), [candidate])


@pytest.mark.parametrize("typed", ["Caf\xe9/a", "cafe\u0301/A*", "caf\xe9\\a", "*\xe9"])
@pytest.mark.parametrize("stored", ["caf\xe9/a/1.png", "cafe\u0301/a/1.png"])
def test_a_pattern_matches_however_it_was_typed(typed, stored):
    assert matches(stored, [typed]) and may_match_inside(stored.partition("/")[0], [typed])
    assert not matches("cafe/a/1.png", [typed])


def test_a_folder_can_be_named_without_what_lies_inside_it():
    documents = "europe", "europe/russian.pdf", "maps/europe"
    assert [name for name in documents if matches(name, ["europe"])] == [*documents]
    assert [name for name in documents if matches(name, ["Europe/."])] == ["europe"]
