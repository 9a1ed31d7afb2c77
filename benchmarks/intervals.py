"""Whether `accuracy`'s 95% intervals hold the truth: python -m benchmarks.intervals

The archives are simulated, so their errors are known. They have skewed scripts and a few rare ones.
"""

import argparse

from tests.assessment.simulation import coverage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archives", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    held, width = coverage(options.archives, options.seed)
    for name, share in held.items():
        print(f"{name}: {share:.1%} of the intervals hold the truth")
    print(
        f"With 400 pages, the median interval of the script's rate spans {100 * width:.1f} points"
    )


if __name__ == "__main__":
    main()
