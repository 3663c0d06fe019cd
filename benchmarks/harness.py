"""What the benchmarks share: where the data is, timing, and the table of ratios."""

import os
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("FACEPRIOR_DATA", ROOT.parent / "shared" / "data"))
PEER_PYTHON = ROOT / ".venv-peers" / "bin" / "python"


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def report(job: str, ours: float, peer_name: str, peer: float, target: str) -> None:
    """One row of the table: our time beside a peer's or a floor's, from the same run."""
    ratio = f"{peer / ours:.1f}× faster" if ours < peer else f"{ours / peer:.2f}× as long"
    print(f"| {job} | {ours:.3g} s | {peer_name}: {peer:.3g} s | {ratio} | {target} |", flush=True)
