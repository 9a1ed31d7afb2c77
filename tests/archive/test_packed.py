import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.archive import Document, packed
from scriptid.archive.references import File


@given(st.lists(st.tuples(st.integers()), min_size=1), st.integers(), st.slices(20))
def test_packed_rows_read_as_a_tuple_does(rows, index, part):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packed, "BLOCK_ROWS", 3)
        held, index = packed.Packed(rows, tuple), index % (2 * len(rows)) - len(rows)
        assert (list(held), held[index], held[part]) == (rows, rows[index], tuple(rows[part]))


def test_a_large_folder_travels_in_few_bytes():
    files = tuple(File(f"scans/{n:07}.jpg", n, f"{n}-{n * 7919}") for n in range(10_000))
    sent = pickle.dumps(Document("scans", "images", files))
    assert len(sent) < 25 * len(files) and tuple(pickle.loads(sent).files) == files
