"""A real Dask scheduler with two worker processes, on the loopback address."""

import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from emodist.cli.main import main
from emodist.scoring.workers import DaskWorkers, ModelBundle, _score
from emodist.stages.parallel import run_batched
from emodist.text.static import StaticEncoder


@pytest.fixture
def pile(tmp_path, monkeypatch, headlines, static_model):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("emodist.batches.CHARACTERS_AT_ONCE", 500)  # some ten rows a part
    Path("in").mkdir()
    headlines[:200].to_csv("in/a.csv", index=False)
    headlines[200:].to_parquet("in/b.parquet")
    return lambda *more: main(["predict", "in", "--model", str(static_model), *more])


def test_the_results_are_the_local_ones_even_if_a_worker_dies(pile, cluster, monkeypatch):
    pile("-o", "here")
    submit, calls = DaskWorkers.submit, []

    def kill_at_the_tenth(self, texts):
        calls.append(texts)
        promise = submit(self, texts)
        if len(calls) == 10:  # the worker that holds this part's scores, which are not yet fetched
            future = promise.__self__
            while not future.done():
                time.sleep(0.01)
            (holder,) = cluster.who_has([future])[future.key]
            os.kill(cluster.run(os.getpid)[holder], signal.SIGKILL)
        return promise

    before = set(cluster.run(os.getpid).values())
    monkeypatch.setattr(DaskWorkers, "submit", kill_at_the_tenth)
    monkeypatch.setattr("emodist.scoring.scorer.Scorer._score", None)  # none is scored here
    pile("-o", "there", "--scheduler", cluster.scheduler.address)
    cluster.wait_for_workers(2, timeout=60)
    assert len(before & set(cluster.run(os.getpid).values())) == 1
    for name in "a.csv", "b.parquet":
        assert Path("there", name).read_bytes() == Path("here", name).read_bytes()


@pytest.mark.network
def test_the_workers_score_the_chosen_labels(pile, cluster):
    command = "predict in/a.csv --encoder fast --labels worry,hope -o".split()
    main([*command, "here.csv"])
    main([*command, "there.csv", "--scheduler", cluster.scheduler.address])
    assert "score_hope" in Path("there.csv").read_text()
    assert Path("there.csv").read_bytes() == Path("here.csv").read_bytes()


def test_a_workers_threads_share_one_encoder(static_model, texts, monkeypatch):
    loads, start = [], StaticEncoder.__init__

    def slowly(*arguments):
        loads.append(time.sleep(0.1))
        start(*arguments)

    monkeypatch.setattr(StaticEncoder, "__init__", slowly)
    bundle = ModelBundle.pack(static_model, {})
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: _score([text], bundle), texts[:4]))
    assert (len(found), len(loads)) == (4, 1)


def test_a_fault_on_a_worker_is_a_message(pile, cluster, tmp_path):
    with pytest.raises(SystemExit, match=r"^error: Cannot load the sentence encoder"):
        pile("-o", "out", "--encoder", str(tmp_path), "--scheduler", cluster.scheduler.address)
    assert list(Path().iterdir()) == [Path("in")]


def test_no_scheduler_is_a_message(pile, monkeypatch):
    monkeypatch.setattr("emodist.scoring.cluster._TIMEOUT", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(SystemExit, match=r"^error: No Dask scheduler answers"):
            pile("--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_jobs_run_on_the_workers_and_come_back_in_order(cluster, monkeypatch):
    monkeypatch.setenv("EMODIST_SCHEDULER", cluster.scheduler.address)
    found = run_batched("test", lambda wanted, _: [(i, os.getpid()) for i in wanted], 8, 0, "cpu")
    assert [i for i, _ in found] == list(range(8))
    assert {pid for _, pid in found} <= set(cluster.run(os.getpid).values())
