"""Lists the files that documents have in OUT."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from scriptid.exports.folder.destination import Versions
from scriptid.exports.target import Target
from scriptid.storage.prefetch import THREADS


class Lister:
    """Lists documents' folders. A workspace has only one, which is listed once and divided up."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._folder = target.folder
        self._workspace_files: dict[str, Versions] = defaultdict(dict)  # by a document's prefix
        if target.is_workspace:
            for path, version in self._folder.versions("").items():
                flat_name = path.partition(".")[0]
                self._workspace_files[f"{flat_name}."][path] = version

    def versions(self, documents: Sequence[str], only_names: bool = False) -> dict[str, Versions]:
        """Return by document the version of each file in its place, whoever wrote it.

        With `only_names`, the versions of files on a disk may be 0, which is far quicker.
        """
        prefixes = map(self._target.prefix, documents)
        if self._target.is_workspace:
            listings = [dict(self._workspace_files[prefix]) for prefix in prefixes]
        elif self._folder.is_local:
            listings = [self._folder.versions(prefix, only_names) for prefix in prefixes]
        else:
            with ThreadPoolExecutor(THREADS) as pool:
                listings = [*pool.map(self._folder.versions, prefixes)]
        return dict(zip(documents, listings, strict=True))
