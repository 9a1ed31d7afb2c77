import gc
from functools import partial

import dask
from distributed import Client, LocalCluster

from scriptid.execution.pool import Pool
from tests.servers import wait_for


def test_a_scheduler_with_default_settings_does_not_hoard_finished_tasks(monkeypatch):
    monkeypatch.setattr("scriptid.execution.pool.TIDYING", 0)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        dask.config.set({"distributed.admin.low-level-log-length": 1000}),
        LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        pool, results = Pool(client), []
        for number in range(20):
            pool.submit(partial(divmod, number, 7), results.append, None)
        pool.work(lambda: False, lambda: True)
        Pool(client)

        def held():
            gc.collect()
            return sum(type(each) is partial and each.func is divmod for each in gc.get_objects())

        assert len(results) == 20
        wait_for(lambda: held() < 3, seconds=30)
