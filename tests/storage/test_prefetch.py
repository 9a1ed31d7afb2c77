import pytest
from hypothesis import given
from hypothesis import strategies as st

from scriptid.storage import prefetch
from scriptid.storage.blobs import MemoryBlob


@given(st.lists(st.tuples(st.integers(0, 300), st.integers(0, 300)), max_size=20))
def test_reading_ahead_gives_the_same_bytes(ranges):
    data = bytes(range(256))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prefetch, "BLOCK_BYTES", 5)
        blob = prefetch.ReadAheadBlob(MemoryBlob(data))
        assert [blob.read(*each) for each in ranges] == [data[start:end] for start, end in ranges]
