"""`index` and `ocr`, told nothing, beside Tesseract, told the languages.

    python -m benchmarks.ocr FOLDER

FOLDER holds scans, each with its transcription as `.txt`, and `labels.jsonl`, whose rows give
`file`, `scripts` (the main one first), `languages` and `tesseract` (such as `eng+ben`).
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import unicodedata
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow.parquet as pq
from fontTools.unicodedata import script
from rapidfuzz.distance import Levenshtein

from benchmarks.measuring import children_cpu, clocked

# Joiners, and the accents and vowel points of the scripts before Devanagari in Unicode
IGNORED = {0x200C, 0x200D, *(n for n in range(0x900) if unicodedata.category(chr(n)) == "Mn")}
# scriptid's errors and time as shares of Tesseract's, at most
TARGETS = {
    ("mixed", "characters"): 0.33,
    ("mixed", "words"): 0.65,
    ("mixed", "guest words"): 0.65,
    ("one script", "characters"): 0.5,
    ("one script", "words"): 0.75,
}
CPU_TARGET = 0.8
LANGUAGE_TARGET = 0.97  # of the pages


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text).casefold().translate(dict.fromkeys(IGNORED))
    return re.sub(
        r"\W|_", lambda c: c[0] if unicodedata.category(c[0])[0] == "M" else " ", plain
    ).split()


def error_rates(
    truth: list[str], read: list[str], scripts: list[str]
) -> dict[tuple[str, str], float]:
    def share_missed(wanted: list[str]) -> float:
        return (Counter(wanted) - Counter(read)).total() / len(wanted)

    whole = " ".join(truth)
    rates = {
        "characters": min(Levenshtein.distance(whole, " ".join(read)) / len(whole), 1),
        "words": share_missed(truth),
    }
    if scripts[1:]:
        guests = [word for word in truth if word[0].isalpha() and script(word[0]) != scripts[0]]
        rates["guest words"] = share_missed(guests)
    return {("mixed" if scripts[1:] else "one script", name): rate for name, rate in rates.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    pages = [*map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines())]
    os.environ["OMP_THREAD_LIMIT"] = "1"

    with TemporaryDirectory() as scratch:
        scans, index = Path(scratch, "scans"), Path(scratch, "index")
        for number, page in enumerate(pages):  # each is a document, so that none helps another
            (scans / str(number)).mkdir(parents=True)
            shutil.copy(folder / page["file"], scans / str(number))
        clocked("index", scans, index, "--no-prefect")
        clocked("ocr", index, Path(scratch, "out"))
        ours, lines = children_cpu(), defaultdict(list)
        for line in pq.read_table(index / "text").sort_by("order").to_pylist():
            lines[int(line["document"])].append(line)

    def peer(page: dict[str, Any]) -> str:
        command = ["tesseract", folder / page["file"], "stdout", "-l", page["tesseract"]]
        return subprocess.run(command, capture_output=True, check=True).stdout.decode()

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        peer_texts = [*threads.map(peer, pages)]
    theirs, rates, right = children_cpu() - ours, defaultdict(list), 0
    for number, page in enumerate(pages):
        truth = words((folder / page["file"]).with_suffix(".txt").read_text("utf-8"))
        texts = " ".join(line["text"] for line in lines[number]), peer_texts[number]
        own, other = (error_rates(truth, words(text), page["scripts"]) for text in texts)
        for key in own:
            rates[key].append((own[key], other[key]))
        letters = Counter(line["language"] for line in lines[number] for _ in line["text"])
        right += max(letters, key=letters.__getitem__, default=None) in page["languages"]

    is_short = ours > CPU_TARGET * theirs or right < LANGUAGE_TARGET * len(pages)
    for (kind, measure), pairs in rates.items():
        own_rate, peer_rate = map(mean, zip(*pairs, strict=True))
        is_short |= own_rate > TARGETS[kind, measure] * peer_rate
        print(f"{kind}: {own_rate:.1%} of {measure} wrong, and Tesseract {peer_rate:.1%}")
    print(f"main language right on {right} of {len(pages)} pages")
    print(f"CPU: {ours:.0f} s with indexing, and Tesseract {theirs:.0f} s")
    raise SystemExit(is_short)


if __name__ == "__main__":
    main()
