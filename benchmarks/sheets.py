"""Lines found on ever larger sheets of small print, and their cost: python -m benchmarks.sheets"""

import time

import scriptid
from tests.vision.sheets import columns

SHEETS = ((10, 150), (20, 300), (40, 600))  # columns and rows


def main() -> None:
    model = scriptid.load_model()
    for count, rows in SHEETS:
        pixels, places = columns(count, rows, width=300, size=14, gutter=30)
        start = time.process_time()
        [page] = scriptid.identify(pixels, model=model)
        seconds = time.process_time() - start
        starts = [region.baseline[0] for region in page.regions if region.baseline]
        in_place = sum(
            abs(x - true_x) < 14 and abs(y - true_y) < 7
            for (x, y), (true_x, true_y) in zip(starts, places, strict=False)
        )
        print(
            f"{pixels.size / 1e6:4.0f} megapixels: {len(starts):,} of {len(places):,} lines found, "
            f"{in_place:,} in the right order, {seconds:.1f} s of CPU, {page.error or 'ok'}"
        )


if __name__ == "__main__":
    main()
