import os
import signal
import threading
import time

import numpy as np
import pytest

distributed = pytest.importorskip("distributed")
PIPELINE = ["--features", "lbp", "--aligner", "builtin"]


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as local:
        yield local


def tasks_done(cluster):
    return sum(prefix.state_counts["memory"] for prefix in list(cluster.scheduler.task_prefixes.values()))


def test_extraction_survives_a_killed_worker(faceprior, cluster, few_people, tmp_path, monkeypatch):
    assert faceprior("extract", few_people, *PIPELINE, "-o", tmp_path / "local.npz").status == 0
    monkeypatch.setenv("FACEPRIOR_CACHE", str(tmp_path / "empty"))
    victim, before, killed = cluster.workers[0].pid, tasks_done(cluster), threading.Event()

    def kill_partway():
        deadline = time.monotonic() + 60
        while tasks_done(cluster) < before + 2 and time.monotonic() < deadline:
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)
        killed.set()

    threading.Thread(target=kill_partway, daemon=True).start()
    remote = ["--scheduler", cluster.scheduler_address, "-o", tmp_path / "remote.npz"]
    assert faceprior("extract", few_people, *PIPELINE, *remote).status == 0
    assert killed.is_set()
    with np.load(tmp_path / "local.npz") as here, np.load(tmp_path / "remote.npz") as there:
        np.testing.assert_array_equal(here["features"], there["features"])


def test_folds_and_subspaces_give_the_local_results(faceprior, cluster, embeddings, tmp_path):
    remote = ["--scheduler", cluster.scheduler_address]
    evaluate = ["evaluate", embeddings, "--method", "jb,prior", "--json"]
    before = tasks_done(cluster)
    assert faceprior(*evaluate, *remote).json == faceprior(*evaluate).json
    assert tasks_done(cluster) > before

    train, before = ["train", embeddings, "--method", "prior-paper", "-o"], tasks_done(cluster)
    assert faceprior(*train, tmp_path / "there", *remote).status == 0
    assert tasks_done(cluster) > before
    assert faceprior(*train, tmp_path / "here").status == 0
    with np.load(tmp_path / "here") as here, np.load(tmp_path / "there") as there:
        assert here.files == there.files  # arrays are named by their content
