"""A cache of how many pages of each script each shard has, so that common queries open few files.

A shard's counts are valid while its file of `pages` has the version that they were taken from. Any
other shard is counted again, so the cache is safe to lose.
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
    """The counts of one shard, or of a whole index. Its field names are stored."""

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

    With `save`, new counts are added to the cache. Only the holder of the index's lock may do that.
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
    """Return the cached counts that are valid, and the file version of each other shard."""
    versions: dict[int, str] = {}
    with suppress(Missing):
        for file in entries(f"{store.url}/pages"):
            if (shard := number_of(file.name)) is not None:
                versions[shard] = file.version
    cached: dict[int, Counts] = {}
    with suppress(ValueError, TypeError, AttributeError):  # the cache is damaged
        fields = json.loads(store.read(FILE) or "{}")
        cached = {int(shard): Counts(**counts) for shard, counts in fields.items()}
    valid = {
        shard: counts for shard, counts in cached.items() if counts.version == versions.get(shard)
    }
    return valid, {shard: version for shard, version in versions.items() if shard not in valid}


def _count(store: Store, versions: dict[int, str]) -> dict[int, Counts]:
    """Count the pages of the shards in `versions`, and mark the counts with those versions.

    The versions were read before the pages, so a shard that changes meanwhile is counted again
    later.
    """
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
