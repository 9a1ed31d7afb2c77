"""Keeps a shared folder shared, whatever the umask and the group of whoever writes to it."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def share_like(path: Path, *examples: Path) -> None:
    """Give a new file or folder the group and the permissions of the first example that exists."""
    example = next((each.stat() for each in examples if each.exists()), None)
    if example is None:
        return
    mode = stat.S_IMODE(example.st_mode) & 0o666
    try:
        os.chown(path, -1, example.st_gid)
    except OSError:  # the writer is not in that group, and its own gets no more than anybody
        mode = mode & ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    if path.is_dir():
        may_enter = (mode & 0o444) >> 2
        mode |= may_enter | path.stat().st_mode & stat.S_ISGID
    with suppress(OSError):  # some mounts keep no permissions
        path.chmod(mode)


def make_folder_like(folder: Path, example: Path) -> None:
    """Make a folder and its missing parents, with permissions that follow an example file's."""
    if not folder.is_dir():
        make_folder_like(folder.parent, example)
        with suppress(FileExistsError):
            folder.mkdir()
            share_like(folder, example)
