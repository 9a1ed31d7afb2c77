"""What identity by content costs: python -m benchmarks.renames --scans FOLDER --pages 10000

The archive is made of copies of the scans, no two with the same bytes. Times are those of a run's
four stages, and CPU is that of all its processes, start-up included.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import scriptid
from benchmarks.measuring import images_in, measure, parser_with_pages, repeat_pages
from scriptid.archive import read_file
from scriptid.models import prepare_process

WORKERS, MOST_FOR_RENAME, MOST_FOR_DIGESTS = 2, 0.2, 0.03


def digest_share(files: list[Path]) -> float:
    """Return the CPU of the pages' digests, over that of opening and analysing the same pages."""
    model, digests = scriptid.load_model(), 0.0
    _ = next(read_file(str(files[0])))[1].digest  # which imports a library, once for each worker
    started = time.process_time()
    for file in files:
        for _, scan in read_file(str(file)):
            before = time.process_time()
            assert not isinstance(scan, Exception) and scan.digest
            digests += time.process_time() - before
            model.analyse(scan)
    return digests / (time.process_time() - started - digests)


def main() -> None:
    options = parser_with_pages(__doc__, 2_000).parse_args()
    with TemporaryDirectory() as scratch:
        archive = Path(scratch, "top")
        repeat_pages(options.scans, options.pages, archive)
        first = measure(archive, index := Path(scratch, "index"), WORKERS)
        for table in sorted(folder for folder in index.iterdir() if any(folder.glob("0*"))):
            size = sum(file.stat().st_size for file in table.iterdir())
            print(f"{table.name}: {size / options.pages:,.0f} bytes a page")
        (archive / "archive").rename(archive / "renamed")
        renamed = measure(archive, index, WORKERS)
    assert (renamed.summary["pages_processed"], renamed.summary["pages_moved"]) == (
        0,
        options.pages,
    )

    share, cpu_share = renamed.seconds / first.seconds, renamed.cpu_seconds / first.cpu_seconds
    print(f"{options.pages:,} pages: {first.seconds:.1f} s, {first.cpu_seconds:.1f} CPU")
    print(f"top folder renamed: {renamed.seconds:.1f} s ({share:.1%}; {cpu_share:.1%} of the CPU)")
    prepare_process()
    shares = []
    for kind, files in {
        "images": images_in(options.scans),
        "PDF": [*options.scans.rglob("*.pdf")],
    }.items():
        if files:
            shares.append(digest_share(files))
            print(f"digest of {kind}: {shares[-1]:.2%} of their analysis")
    raise SystemExit(share >= MOST_FOR_RENAME or max(shares) >= MOST_FOR_DIGESTS)


if __name__ == "__main__":
    main()
