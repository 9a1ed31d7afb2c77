"""Teaches scripts outside the 39 from ten pages: python -m benchmarks.teaching MATERIALS OUT

Each is taught in one font family and measured in another. OUT keeps the taught models.
"""

import argparse
import time
from pathlib import Path

import scriptid
from benchmarks.lessons import write_lesson
from scriptid.training.synthesis.fonts import find_faces
from scriptid.training.synthesis.texts import Texts

TARGET = 0.95


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("materials", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--scripts", nargs="+", default=["Tfng", "Glag", "Hano", "Cprt"])
    options = parser.parse_args()
    texts, scores = Texts(options.materials), []
    faces = find_faces([options.materials], texts, options.scripts)
    for script in options.scripts:
        by_family = {face.family: face for face in faces if face.script == script}
        seen, other = (
            by_family[name]
            for name in sorted(by_family, key=lambda n: ("noto" not in n, n))[:: len(by_family) - 1]
        )
        folder, started = options.out / script, time.perf_counter()
        scriptid.train(write_lesson(folder / "taught", seen, texts, 10), folder / "model")
        seconds = time.perf_counter() - started
        trial = write_lesson(folder / "new", other, texts, 40, turned=True)
        scores.append(scriptid.evaluate(trial, model=folder / "model").overall.accuracy)
        print(f"{script}, taught in {seen.family} in {seconds:.0f} s:", end=" ")
        print(f"{scores[-1]:.0%} of 40 pages right in {other.family}", flush=True)
    raise SystemExit(min(scores) < TARGET)


if __name__ == "__main__":
    main()
