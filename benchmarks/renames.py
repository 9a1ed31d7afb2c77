"""What renames and digests cost: python -m benchmarks.renames --scans FOLDER --pages 10000

The archive is made of copies of the scans, no two with the same bytes. Times are those of a run's
four steps, and CPU is that of all its processes, start-up included.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import scriptid
from benchmarks.measuring import images_in, measure_index, parser_with_pages, repeat_pages
from scriptid.archive import read_file
from scriptid.models import prepare_process

WORKERS = 2


def digest_share(files: list[Path]) -> float:
    """Return the CPU of the pages' digests, over that of opening and analysing the same pages."""
    model = scriptid.load_model()
    _, first_scan = next(read_file(str(files[0])))
    assert first_scan.digest  # the first digest imports a library, which is not to be timed
    digests = 0.0
    started = time.process_time()
    for file in files:
        for _, scan in read_file(str(file)):
            before = time.process_time()
            assert not isinstance(scan, Exception) and scan.digest
            digests += time.process_time() - before
            model.analyse(scan)
    return digests / (time.process_time() - started - digests)


def print_table_sizes(index: Path, pages: int) -> None:
    for folder in sorted(index.iterdir()):
        if shard_files := list(folder.glob("0*.parquet")):
            size = sum(file.stat().st_size for file in shard_files)
            print(f"{folder.name}: {size / pages:,.0f} bytes a page")


def main() -> None:
    options = parser_with_pages(__doc__, 2_000).parse_args()
    with TemporaryDirectory() as scratch:
        archive = Path(scratch, "top")
        index = Path(scratch, "index")
        only_folder = repeat_pages(options.scans, options.pages, archive)
        first = measure_index(archive, index, workers=WORKERS)
        print_table_sizes(index, options.pages)
        only_folder.rename(archive / "renamed")
        renamed = measure_index(archive, index, workers=WORKERS)
    assert renamed.summary["pages_processed"] == 0
    assert renamed.summary["pages_moved"] == options.pages

    share = renamed.seconds / first.seconds
    cpu_share = renamed.cpu_seconds / first.cpu_seconds
    print(f"{options.pages:,} pages: {first.seconds:.1f} s, {first.cpu_seconds:.1f} CPU")
    print(f"top folder renamed: {renamed.seconds:.1f} s ({share:.1%}; {cpu_share:.1%} of the CPU)")
    prepare_process()
    files_by_kind = {"images": images_in(options.scans), "PDF": list(options.scans.rglob("*.pdf"))}
    for kind, files in files_by_kind.items():
        if files:
            print(f"digest of {kind}: {digest_share(files):.2%} of their analysis")


if __name__ == "__main__":
    main()
