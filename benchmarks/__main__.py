"""Run every timing benchmark, each in a process of its own, as one Markdown table."""

import subprocess
import sys

AREAS = ("commands", "faces", "mrd", "rivals", "evaluation", "window", "lessons")

print("| Job | FacePrior | Beside | Ratio | Target |\n| --- | --- | --- | --- | --- |", flush=True)
failed = [
    area
    for area in sys.argv[1:] or AREAS
    if subprocess.run([sys.executable, "-m", f"benchmarks.{area}"], check=False).returncode
]
sys.exit(f"These benchmarks failed: {', '.join(failed)}" if failed else 0)
