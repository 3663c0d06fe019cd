"""Each job through the command line and through Python, on ORL (400 photos) and on CFP (2,464).

python -m benchmarks.interfaces [JOB ...]

The datasets' features are in the cache, so the times are those of the jobs themselves.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import faceprior
from benchmarks.commands import FACEPRIOR, call
from benchmarks.harness import DATA, seconds
from faceprior.base.steps import run
from faceprior.data.loading import load_dataset
from faceprior.faces.describing import with_features
from faceprior.study.comparing import compare
from faceprior.study.comparison import Comparison
from faceprior.study.settings import Settings
from faceprior_resources import PRIORS, SAMPLE


def described(folder):
    return with_features(load_dataset(folder), None, None)


def evaluation(folder, methods=("cosine", "jb"), **asked):
    comparison = Comparison(**asked)
    words = ["evaluate", folder, *comparison.arguments(), *[f"--method={','.join(methods)}"] * bool(methods)]
    return words, lambda: run(compare(described(folder), Settings(methods=methods), comparison))


def blur():
    """At a new strength each time, so that the cache does not hold the damaged faces."""
    return f"blur:{np.random.default_rng().uniform(0.5, 0.7):.5f}"


def write_pairs(dataset, file):
    """Two pairs for each photo: with the next, which is mostly of the same person, and with a random one."""
    paths = dataset.paths
    partners = np.r_[np.roll(paths, 1), np.random.default_rng(0).permutation(paths)]
    pairs = np.column_stack([np.tile(paths, 2), partners])
    np.savetxt(file, pairs[pairs[:, 0] != pairs[:, 1]], "%s", ",", header="a,b", comments="")


def jobs(folder, other, scratch):
    """By name, a command's words and the same work in Python."""
    dataset = described(folder)
    write_pairs(dataset, scratch / "pairs.csv")
    a, b = (folder / name for name in np.unique(dataset.identities)[:2])
    probes = [dataset.file(row) for row in range(0, len(dataset), 10)]
    faceprior.group(folder)  # it describes every face of a photo, and not only the main one
    return {
        "verify sets": (["verify", a, b], partial(faceprior.verify, a, b)),
        "identify": (["identify", folder, *probes], partial(faceprior.identify, folder, probes)),
        "group": (["group", folder, "-o", scratch / "labels.csv"], partial(faceprior.group, folder)),
        "evaluate": evaluation(folder),
        "evaluate --test": evaluation(other, test=str(folder)),
        "evaluate --pairs": evaluation(other, test=str(folder), pairs=str(scratch / "pairs.csv")),
        "evaluate --model": evaluation(folder, (), model_files=(str(PRIORS / "sface-yunet.fpmodel"),)),
        "evaluate --damage": (evaluation(folder, damage=blur())[0], evaluation(folder, damage=blur())[1]),
    }


if __name__ == "__main__":
    described(DATA / "london")
    print("| Job | Photos | Command line | Python |")
    for folder in (SAMPLE, DATA / "cfp"):
        with tempfile.TemporaryDirectory() as scratch:
            for name, (words, work) in jobs(folder, DATA / "london", Path(scratch)).items():
                if name in sys.argv[1:] or len(sys.argv) == 1:
                    times = call(FACEPRIOR, *words)[0], seconds(work, 1)
                    print(f"| `{name}` | {folder.name} | {times[0]:.2g} s | {times[1]:.2g} s |", flush=True)
