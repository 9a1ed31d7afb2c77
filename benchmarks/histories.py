"""Many random histories of an archive, as the tests play a few: python -m benchmarks.histories"""

import argparse
import logging
import time
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.histories import play
from tests.standin import install


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=1_000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--rounds", type=int, default=3, help="of edits, in each history")
    options = parser.parse_args()
    failed = []
    install()
    logging.disable()  # the histories cause errors on purpose, which would fill the log
    for seed in range(options.first, options.first + options.histories):
        with TemporaryDirectory() as folder:
            try:
                play(Path(folder), seed, options.rounds)
            except Exception:
                failed.append(seed)
                print(f"Seed {seed}: {traceback.format_exc()}", flush=True)
    print(f"{options.histories:,} histories in {time.process_time():.0f} s of CPU; wrong: {failed}")
    raise SystemExit(bool(failed))


if __name__ == "__main__":
    main()
