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
