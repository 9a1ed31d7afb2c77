"""Search on ten million lines: python -m benchmarks.search FOLDER

One shard of 5,000 pages is generated, with words in four scripts whose frequencies follow Zipf's
law, and the others are hard links to it. FOLDER keeps them. Each figure is the best of three runs
of the command, start-up included, with the files in the system's cache.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa

from scriptid.index.manifest import create
from scriptid.index.shards import SHARD_PAGES, file_name
from scriptid.index.text.table import TEXT, text_to_parquet, with_folded
from scriptid.storage.store import open_store

PAGE_LINES, LINE_WORDS, BOOK_PAGES, VOCABULARY = 30, 9, 500, 200_000
SHARD_LINES = SHARD_PAGES * PAGE_LINES
LETTERS = {"Latn": (0x61, 26), "Cyrl": (0x430, 32), "Deva": (0x915, 37), "Arab": (0x627, 20)}
SCRIPTS = ["Latn"] * 5 + ["Cyrl", "Deva", "Deva", "Deva", "Arab"]  # of a shard's books
MOST_SECONDS, MOST_MB = 2, 1000


def vocabulary(script: str) -> np.ndarray:
    random, (first, letters) = np.random.default_rng(0), LETTERS[script]
    codes = first + random.integers(letters, size=(VOCABULARY, 10), dtype=np.uint32)
    lengths = np.log10(np.arange(VOCABULARY) + 10) + random.integers(1, 6, VOCABULARY)
    codes[np.arange(10) >= lengths.astype(int)[:, None]] = 0
    return codes.view("U10")[:, 0]


def lines() -> pa.Table:
    """The words' boxes are left out, since a search does not read them."""
    random, texts, number = np.random.default_rng(1), [], np.arange(SHARD_LINES)
    for script in SCRIPTS:
        ranks = VOCABULARY ** random.random((BOOK_PAGES * PAGE_LINES, LINE_WORDS))
        texts += map(" ".join, vocabulary(script)[ranks.astype(int) - 1].tolist())
    page = number // PAGE_LINES
    columns = {
        "page_id": np.array([random.bytes(8).hex() for _ in range(SHARD_PAGES)])[page],
        "document": (page // BOOK_PAGES).astype(str),
        "page": page % BOOK_PAGES + 1,
        "order": number % PAGE_LINES,
        **{name: random.integers(2000, size=SHARD_LINES) for name in ("x", "y", "width", "height")},
        "script": np.array(SCRIPTS)[page // BOOK_PAGES],
        "text": [text + "-" * (n % 10 == 0) for n, text in enumerate(texts)],
        "confidence": random.random(SHARD_LINES).round(2),
    }
    columns = {name: columns.get(name, pa.nulls(SHARD_LINES)) for name in TEXT.names[:-2]}
    return with_folded(pa.table(columns)).cast(TEXT)


def write(index: Path, shards: int) -> None:
    create(store := open_store(index))
    store.write(file_name("text", 0), text_to_parquet(lines()))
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
    return time.perf_counter() - started, cpu, usage.ru_maxrss / 1000, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lines", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    index, shards = options.folder / f"lines-{options.lines}", -(-options.lines // SHARD_LINES)
    if not index.exists():
        with ProcessPoolExecutor(1) as pool:  # a command's peak memory starts at its parent's
            pool.submit(write, index, shards).result()

    latin, devanagari, is_met = vocabulary("Latn"), vocabulary("Deva"), True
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
        is_met &= seconds < MOST_SECONDS and memory < MOST_MB
    raise SystemExit(not is_met)


if __name__ == "__main__":
    main()
