"""Keeps a shared folder shared, whatever the umask and the group of whoever writes to it."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_READ_AND_WRITE = 0o666  # for the owner, the group and others
_SEARCH_FOR_READ = {
    stat.S_IRUSR: stat.S_IXUSR,
    stat.S_IRGRP: stat.S_IXGRP,
    stat.S_IROTH: stat.S_IXOTH,
}
_GROUP_FOR_OTHERS = {stat.S_IROTH: stat.S_IRGRP, stat.S_IWOTH: stat.S_IWGRP}
_SAME_OWNER = -1  # as `os.chown` takes it


def share_like(path: Path, *examples: Path) -> None:
    """Give a new file or folder the group and the permissions of the first example that exists."""
    example = next((each.stat() for each in examples if each.exists()), None)
    if example is None:
        return
    mode = stat.S_IMODE(example.st_mode) & _READ_AND_WRITE
    try:
        os.chown(path, _SAME_OWNER, example.st_gid)
    except OSError:
        # The writer is not in that group, so the writer's own group gets only what others get.
        mode &= ~stat.S_IRWXG
        mode |= _matching_bits(mode, _GROUP_FOR_OTHERS)
    if path.is_dir():
        mode |= _matching_bits(mode, _SEARCH_FOR_READ)  # whoever may read it may enter it
        mode |= path.stat().st_mode & stat.S_ISGID
    with suppress(OSError):  # some mounts keep no permissions
        path.chmod(mode)


def _matching_bits(mode: int, pairs: dict[int, int]) -> int:
    """Return the permission bits that `pairs` gives for those that are set in `mode`."""
    return sum(granted for required, granted in pairs.items() if mode & required)


def make_folder_like(folder: Path, example: Path) -> None:
    """Make a folder and its missing parents, with permissions that follow an example file's."""
    if not folder.is_dir():
        make_folder_like(folder.parent, example)
        with suppress(FileExistsError):
            folder.mkdir()
            share_like(folder, example)
