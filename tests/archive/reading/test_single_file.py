import pickle

from scriptid.archive import parts_of
from tests.archive.builders import pages, shade_of, write, zipped


def test_a_file_is_split_into_parts_that_other_processes_can_read(tmp_path):
    write(tmp_path, {"a.pdf": pages(10, 20, 30, format="PDF"), "b.zip": zipped({})})
    (tmp_path / "0.pdf").symlink_to("nowhere")

    def found(place):
        parts = pickle.loads(pickle.dumps(list(parts_of(place, pages=2))))
        return [[str(shade_of(scan)) for _, scan in part()] for part in parts]

    assert found(tmp_path) == [["the link leads nowhere"], ["10", "20"], ["30"]]
    assert found(tmp_path / "b.zip") == [["holds no pages"]]
