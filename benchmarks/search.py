"""Search on ten million lines: python -m benchmarks.search FOLDER

One shard of 5,000 pages is generated, with words in four scripts whose frequencies follow Zipf's
law, and the others are hard links to it. FOLDER keeps them. Each figure is the best of three runs
of the command, start-up included, with the files in the system's cache.
"""

import argparse
import math
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.measuring import BOOK_PAGES, peak_megabytes
from scriptid.index.manifest import create
from scriptid.index.shards import SHARD_PAGES, file_name
from scriptid.index.text.table import TEXT, text_to_parquet, with_folded
from scriptid.storage.store import open_store

PAGE_LINES = 30
LINE_WORDS = 9
VOCABULARY = 200_000  # words in each script
LONGEST_WORD = 10
SHARD_LINES = SHARD_PAGES * PAGE_LINES
# The first code point of each script's alphabet, and its number of letters
LETTERS = {"Latn": (0x61, 26), "Cyrl": (0x430, 32), "Deva": (0x915, 37), "Arab": (0x627, 20)}
SCRIPTS = ["Latn"] * 5 + ["Cyrl", "Deva", "Deva", "Deva", "Arab"]  # of a shard's books


def vocabulary(script: str) -> np.ndarray:
    """Return random words, the commonest first. Rarer words tend to be longer."""
    random = np.random.default_rng(0)
    first, letters = LETTERS[script]
    codes = first + random.integers(letters, size=(VOCABULARY, LONGEST_WORD), dtype=np.uint32)
    lengths = np.log10(np.arange(VOCABULARY) + 10) + random.integers(1, 6, VOCABULARY)
    codes[np.arange(LONGEST_WORD) >= lengths.astype(int)[:, None]] = 0  # NumPy's padding of strings
    return codes.view(f"U{LONGEST_WORD}")[:, 0]


def shard_text() -> pa.Table:
    """Return one shard's `text` table, without the words' boxes, which a search does not read."""
    random = np.random.default_rng(1)
    texts = []
    for script in SCRIPTS:
        ranks = VOCABULARY ** random.random((BOOK_PAGES * PAGE_LINES, LINE_WORDS))
        texts += map(" ".join, vocabulary(script)[ranks.astype(int) - 1].tolist())
    hyphenated = [text + "-" if line % 10 == 0 else text for line, text in enumerate(texts)]
    number = np.arange(SHARD_LINES)
    page = number // PAGE_LINES
    columns = {
        "page_id": np.array([random.bytes(8).hex() for _ in range(SHARD_PAGES)])[page],
        "document": (page // BOOK_PAGES).astype(str),
        "page": page % BOOK_PAGES + 1,
        "order": number % PAGE_LINES,
        **{name: random.integers(2000, size=SHARD_LINES) for name in ("x", "y", "width", "height")},
        "script": np.array(SCRIPTS)[page // BOOK_PAGES],
        "text": hyphenated,
        "confidence": random.random(SHARD_LINES).round(2),
    }
    names = [name for name in TEXT.names if name not in ("folded", "hyphenated")]
    columns = {name: columns.get(name, pa.nulls(SHARD_LINES)) for name in names}
    return with_folded(pa.table(columns)).cast(TEXT)


def write_index(index: Path, shards: int) -> None:
    store = open_store(index)
    create(store)
    store.write(file_name("text", 0), text_to_parquet(shard_text()))
    for shard in range(1, shards):
        os.link(index / file_name("text", 0), index / file_name("text", shard))


def measure(index: Path, *arguments: str) -> tuple[float, float, float, int]:
    """Return the seconds on the clock and of CPU, the megabytes at most, and the lines found."""
    command = [sys.executable, "-m", "scriptid", "search", index, *arguments, "--format", "jsonl"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        found = sum(1 for _ in process.stdout)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"The search for {arguments} failed.")
    cpu = usage.ru_utime + usage.ru_stime
    return time.perf_counter() - started, cpu, peak_megabytes(usage), found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lines", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    index = options.folder / f"lines-{options.lines}"
    shards = math.ceil(options.lines / SHARD_LINES)
    if not index.exists():
        # Another process writes it, since a command would inherit this one's peak memory.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_index, index, shards).result()

    latin = vocabulary("Latn")
    devanagari = vocabulary("Deva")
    print(f"{shards * SHARD_LINES:,} lines")
    for name, arguments in {
        "a word that is nowhere": ["nowhereatall"],
        "a rare word": [latin[20_003].upper()],
        "a rare word in Devanagari": [devanagari[20_003]],
        "a word that is all over": [latin[700]],
        "a phrase of common words": [" ".join(latin[[0, 2, 1]])],
        "the commonest word, with --limit 50": [latin[0], "--limit", "50"],
    }.items():
        seconds, cpu, memory, found = min(measure(index, *arguments) for _ in range(options.runs))
        print(f"{name}: {found:,} lines in {seconds:.2f} s ({cpu:.2f} of CPU), {memory:.0f} MB")


if __name__ == "__main__":
    main()
