"""A run with nothing to do, after `benchmarks.scale`: python -m benchmarks.scale_reruns FOLDER"""

import argparse
import json
from pathlib import Path

from benchmarks.measuring import clocked
from tests.standin import install


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    install()
    command = ["index", folder / "archive", folder / "index", "--no-prefect", "--json"]

    clocked(*command)  # opens every ZIP, which `benchmarks.scale` has not recorded as opened
    seconds, printed = clocked(*command)
    summary = json.loads(printed)
    print(
        f"{summary['pages_unchanged']:,} unchanged, {summary['pages_processed']} analysed: "
        f"{seconds:.1f} s"
    )


if __name__ == "__main__":
    main()
