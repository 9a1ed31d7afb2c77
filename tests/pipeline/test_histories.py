"""Whatever has happened to an archive and its runs, the index ends up as one built from nothing."""

import random
import shutil
from contextlib import suppress

import pytest

from scriptid.pipeline.stages.commits import Commits
from tests.runs import contents, read_table
from tests.servers import wait_for
from tests.standin import StandIn, page

MODELS = {StandIn(name): StandIn(name).fingerprint for name in ("one", "one+Beng", "two")}


def version(path):
    return f"{path.stat().st_size}-{path.stat().st_mtime_ns}"


def edit(archive, chance):
    for _ in range(chance.randrange(16)):
        path = archive / chance.choice("abcd") / f"{chance.randrange(12)}.png"
        path.parent.mkdir(exist_ok=True)
        if path.exists() and chance.random() < 0.5:
            path.unlink()
        else:
            kind = chance.choice(["plain", "unsure"])
            path.write_bytes(page(chance.choice(["Deva", "Cyrl", "Zxxx"]), kind))


def stop_after(commits, patch):
    ended, left = Commits._ended, iter(range(commits))

    def end(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        ended(*arguments)

    patch.setattr(Commits, "_ended", end)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.usefixtures("small_shards")
def test_after_any_history_the_index_equals_a_new_one(run, cluster, archive, tmp_path, seed):
    chance, index, model = random.Random(seed), tmp_path / "index", StandIn("one")
    (archive / "cover.png").write_bytes(page())
    run(archive, index, model=model)
    analysed, homes = {("cover.png", version(archive / "cover.png"), MODELS[model])}, {}
    for step in range(7):
        edit(archive, chance)
        switch = chance.choice([*MODELS, None, None])
        model = switch or model
        if step % 3 == 1:
            with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
                stop_after(chance.randrange(2), patch)
                run(archive, index, model=switch)
            wait_for(
                lambda: (
                    not any(
                        cluster.run(lambda dask_worker: dask_worker.state.executing_count).values()
                    )
                )
            )
            contents(index)
            analysed |= {
                (r["source"], r["version"], r["model"]) for r in read_table(index, "state")
            }
            continue
        paths = archive.rglob("*.png")
        wanted = {(str(p.relative_to(archive)), version(p), MODELS[model]) for p in paths}

        assert run(archive, index, model=switch).pages_processed == len(wanted - analysed)
        analysed |= wanted
        run(archive, tmp_path / "new", model=model)
        assert contents(index) == contents(tmp_path / "new")
        shutil.rmtree(tmp_path / "new")
        for file in index.glob("pages/*.parquet"):
            for row in read_table(index, f"pages/{file.name}"):
                assert homes.setdefault(row["page_id"], file.name) == file.name
