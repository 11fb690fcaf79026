"""Grading on a real Dask cluster on loopback."""

import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from nbexact._errors import CourseError
from nbexact._runner.dask import transfer
from nbexact._runner.dask.client import ClusterRunner
from nbexact._runner.job import Fault, Job, RunnerError, Setup

distributed = pytest.importorskip("distributed")


def loopback(workers, folder):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=str(folder),
    )


def test_a_killed_worker_loses_no_result(can_confine, tmp_path):
    (tmp_path / "secret").touch()

    def make_job(folder, n):
        (folder / "data").mkdir(parents=True)
        (folder / "data/n").write_text(str(n))
        (folder / "old").touch()
        (folder / "link").symlink_to(tmp_path / "secret")
        cells = (
            "import os, time; n = int(open('data/n').read()); open('started', 'w').close(); time.sleep(0.3)",
            f"os.remove('old'); os.symlink('{tmp_path}/secret', 'out')\n"
            "print(2 * n, file=open('data/n', 'w'))",
            f"open('{tmp_path}/secret')",
            "n, os.path.lexists('link')",
        )
        return Job(folder, cells)

    with (
        loopback(2, tmp_path / "workers") as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        with (
            closing(ClusterRunner(Setup(), cluster.scheduler_address)) as runner,
            ThreadPoolExecutor(8) as pool,
        ):
            jobs = [make_job(runner.scratch.workplace / f"job{n}", n) for n in range(8)]
            running = [pool.submit(runner.run, job) for job in jobs]
            address, pid = next(iter(client.run(os.getpid).items()))
            directory = client.run(lambda dask_worker: dask_worker.local_directory)[address]
            deadline = time.monotonic() + 60
            while not list(tmp_path.glob(f"workers/*/{directory.rpartition('/')[2]}/*/*/started")):
                assert time.monotonic() < deadline
                time.sleep(0.01)
            os.kill(pid, signal.SIGKILL)
            runs = [future.result() for future in running]
            for job in jobs:
                job.folder.rename(tmp_path / job.folder.name)
        assert not any(psutil.Process(pid).children() for pid in client.run(os.getpid).values())
    for n, run in enumerate(runs):
        assert [step.fault for step in run.steps] == [None, None, Fault.DENIED, None]
        assert run.steps[3].outputs[0]["data"]["text/plain"] == f"({n}, False)"
        assert (tmp_path / f"job{n}/data/n").read_text() == f"{2 * n}\n"
        assert sorted(path.name for path in (tmp_path / f"job{n}").iterdir()) == ["data", "link", "started"]


def test_a_slow_download_is_waited_for(tmp_path, monkeypatch):
    class Slow:
        def __reduce__(self):
            time.sleep(0.5)
            return str, ("arrived",)

    with (
        distributed.LocalCluster(
            n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None
        ) as cluster,
        closing(ClusterRunner(Setup(), cluster.scheduler_address)) as runner,
    ):
        monkeypatch.setattr("nbexact._runner.dask.client._CONNECT_SECONDS", 0.1)
        assert runner._result(runner._client.submit(Slow)) == "arrived"


def test_a_cluster_that_cannot_serve_is_named(tmp_path, monkeypatch):
    with loopback(0, tmp_path) as cluster:
        address = cluster.scheduler_address
        with pytest.raises(CourseError, match="has no workers"):
            ClusterRunner(Setup(), address)
    monkeypatch.setattr("nbexact._runner.dask.client._CONNECT_SECONDS", 0.2)
    for wrong in (address, "nonsense://127.0.0.1"):
        with pytest.raises(CourseError, match="cannot be reached"):
            ClusterRunner(Setup(), wrong)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(CourseError, match="`cluster` extra"):
        ClusterRunner(Setup(), address)


@pytest.mark.parametrize("name", ["../outside/f", "{outside}/f", "link/f", "", "."])
def test_a_returned_path_cannot_leave_the_folder(tmp_path, name):
    folder, outside = tmp_path / "job", tmp_path / "outside"
    folder.mkdir()
    outside.mkdir()
    (folder / "link").symlink_to(outside)
    with pytest.raises(RunnerError):
        transfer.unpack({name.format(outside=outside): transfer.PackedFile(b"x")}, folder)
    assert not list(outside.iterdir())
