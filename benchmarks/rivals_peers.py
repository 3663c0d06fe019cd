"""The peers' side of benchmarks/rivals.py, run in .venv-peers: `rivals_peers.py JOB IN.npz OUT.npz`."""

import runpy
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from metric_learn import ITML, LMNN


def timed(fit):
    start = time.perf_counter()
    fit()
    return time.perf_counter() - start


def plda(X, people, rank, steps):
    # Importing the package would load torchaudio, which this one module does not need.
    module = runpy.run_path(Path(find_spec("speechbrain").origin).with_name("processing") / "PLDA_LDA.py")
    blank = np.full(len(X), None)
    names, segments = people.astype(str).astype(object), np.arange(len(X)).astype(str).astype(object)
    statistics = module["StatObject_SB"](names, segments, blank, blank, np.ones((len(X), 1)), X)
    model = module["PLDA"](rank_f=int(rank), nb_iter=int(steps))
    return {"seconds": timed(lambda: model.plda(statistics)), "factors": model.F, "within": model.Sigma}


def itml(X, pairs, signs, bounds, gamma):
    model = ITML(gamma=float(gamma))
    return {"seconds": timed(lambda: model.fit(X[pairs], signs, bounds)), "transform": model.components_.T}


def lmnn(X, people):
    model = LMNN(init="identity", learn_rate=1e-3)  # from its default rate it needs many more steps
    return {"seconds": timed(lambda: model.fit(X, people)), "transform": model.components_.T}


if __name__ == "__main__":
    job, source, target = sys.argv[1:]
    np.savez(target, **{"plda": plda, "itml": itml, "lmnn": lmnn}[job](**np.load(source)))
