"""Each shard's pages by script, kept so that the commonest questions need not open every shard.

The file only saves work. A shard's counts hold while its file of `pages` has the version that they
were taken from, and any other shard is read.
"""

import json
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from scriptid.errors import Missing
from scriptid.index import sql
from scriptid.index.shards import number_of
from scriptid.storage.listing import entries
from scriptid.storage.store import Store

FILE = "script_counts.json"


@dataclass
class Counts:
    # Pages by main script. A script that is only a second one is there with 0.
    scripts: dict[str, int] = field(default_factory=dict)
    failed: int = 0
    source_changed: int = 0  # pages that were rescanned since a person corrected them
    version: str = ""  # of the shard's file


def shards_with_any(store: Store, scripts: Collection[str]) -> list[int]:
    """Return the shards in which a page may have one of these scripts."""
    counted, uncounted = _load(store)
    having = [shard for shard, counts in counted.items() if counts.scripts.keys() & scripts]
    return sorted([*having, *uncounted])


def totals(store: Store, save: bool = False) -> Counts:
    """Count the whole index, with the commonest main script first.

    Only the holder of the index's lock may `save` what had to be counted.
    """
    counted, uncounted = _load(store)
    if uncounted:
        counted |= _count(store, uncounted)
        if save:
            stored = {shard: asdict(counts) for shard, counts in counted.items()}
            store.write(FILE, json.dumps(stored).encode())
    pages = Counter[str]()
    for counts in counted.values():
        pages.update(counts.scripts)
    ranked = sorted(pages, key=lambda script: (-pages[script], script))
    return Counts(
        scripts={script: pages[script] for script in ranked if pages[script]},
        failed=sum(counts.failed for counts in counted.values()),
        source_changed=sum(counts.source_changed for counts in counted.values()),
    )


def _load(store: Store) -> tuple[dict[int, Counts], dict[int, str]]:
    """Return the stored counts that still hold, and the version of each shard that has none."""
    versions: dict[int, str] = {}
    with suppress(Missing):
        files = entries(f"{store.url}/pages")
        versions = {n: file.version for file in files if (n := number_of(file.name)) is not None}
    stored: dict[int, Counts] = {}
    with suppress(ValueError, TypeError, AttributeError):  # it is damaged
        fields = json.loads(store.read(FILE) or "{}")
        stored = {int(shard): Counts(**counts) for shard, counts in fields.items()}
    counted = {n: counts for n, counts in stored.items() if counts.version == versions.get(n)}
    return counted, {n: version for n, version in versions.items() if n not in counted}


def _count(store: Store, versions: dict[int, str]) -> dict[int, Counts]:
    """The versions were taken first, so a shard that changes meanwhile is counted again later."""
    with sql.connect(store) as database:
        kinds = database.sql(f"""
            SELECT shard, script, [s.script FOR s IN scripts], count(*),
                count(*) FILTER (source_changed)
            FROM {sql.sharded(store, "pages", versions)} GROUP BY ALL
        """).fetchall()
    counted = {shard: Counts(version=version) for shard, version in versions.items()}
    for shard, main, anywhere, pages, source_changed in kinds:
        counts = counted[shard]
        for script in anywhere or ():
            counts.scripts.setdefault(script, 0)
        if main is None:
            counts.failed += pages
        else:
            counts.scripts[main] = counts.scripts.get(main, 0) + pages
        counts.source_changed += source_changed
    return counted
