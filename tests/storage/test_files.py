import pytest

from scriptid.storage import OutputFolder, same_file


@pytest.mark.parametrize("on_s3", [False, True])
def test_a_file_appears_whole_or_not_at_all(request, tmp_path, on_s3):
    folder = OutputFolder(request.getfixturevalue("bucket") if on_s3 else tmp_path)
    with folder.open("a") as file:
        file.write(b"old")
    with pytest.raises(ZeroDivisionError), folder.open("a") as file:
        file.write(b"new")
        file.flush()
        file.write(1 / 0)
    assert folder.read("a") == b"old" and len(folder.fs.ls(folder.root)) == 1


def test_a_file_is_known_under_its_other_names(tmp_path):
    for name in ("a 1", "b"):
        (tmp_path / name).touch()
    (tmp_path / "link").symlink_to("a 1")
    assert same_file(tmp_path / "link", (tmp_path / "a 1").as_uri())
    assert not same_file(tmp_path / "link", tmp_path / "b")
    assert not same_file(tmp_path / "absent", tmp_path / "absent")
