"""Files that ship with FacePrior: the ORL sample, trained parameters and their cards."""

from pathlib import Path

ROOT = Path(__file__).parent
SAMPLE = ROOT / "orl"
PRIORS = ROOT / "priors"
