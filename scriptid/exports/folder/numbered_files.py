"""The Parquet files in scriptid's own folders, named as `00012-RANDOM.parquet`.

The number says which shard or part a file belongs to. The random rest lets any number of workers
and runs add files at once.
"""

import uuid
from collections import defaultdict

from scriptid.exports.folder.destination import Destination


def new_file_name(number: int) -> str:
    return f"{number:05}-{uuid.uuid4().hex}.parquet"


def files_by_number(folder: Destination, subfolder: str) -> dict[int, list[str]]:
    """Return the names of such files in a subfolder of OUT, by their number."""
    names = defaultdict(list)
    for name in folder.names(subfolder):
        number, _, rest = name.partition("-")
        if number.isdecimal() and rest.endswith(".parquet"):
            names[int(number)].append(name)
    return dict(names)
