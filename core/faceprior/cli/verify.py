"""Commands that judge pairs."""

import math
import os
from pathlib import Path
from typing import Any

import click

from faceprior.cli import options
from faceprior.cli.output import note, print_json, progress
from faceprior.data.layout import Layout
from faceprior.verification.verdict import BOUND, DISCLAIMER


@click.command()
@click.argument("a", type=options.INPUT)
@click.argument("b", type=options.INPUT)
@options.model
@options.pipeline
@click.option("--face-a", type=options.COUNT, default=1, help="The face in A; 1 is the large central one.")
@click.option("--face-b", type=options.COUNT, default=1, help="The face in B.")
@click.option(
    "--bound", type=options.Between(0, 100), default=BOUND, help="A smaller |log10 LR| is inconclusive."
)
@options.as_json
def verify(a: str, b: str, face_a: int, face_b: int, as_json: bool, **choices: Any) -> None:
    """Say whether two photos show one person.

    A or B may be a folder of photos of one person, which are then weighed together.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads would spin while the networks load
    from faceprior.verification.verify import verify as verdict_on

    with progress():
        verdict = verdict_on(a, b, faces=(face_a - 1, face_b - 1), **choices)
    if as_json:
        print_json(verdict.summary())
        return
    click.secho(verdict.verdict, bold=True, nl=False)
    places = max(4, math.ceil(abs(verdict.log10_lr)) + 1)  # so that it never rounds to 0 or 1
    click.echo(
        f"  (log10 LR {verdict.log10_lr:+.2f}, probability {verdict.probability:.{places}f} at even odds)"
    )
    model_line = (
        f"Model: {verdict.method}, with {verdict.features} features and the aligner {verdict.aligner}."
    )
    click.echo("\n".join([verdict.sentence, verdict.errors_sentence, *verdict.notes, model_line, DISCLAIMER]))


@click.command()
@options.data
@click.option(
    "--pairs", "pairs_file", type=options.INPUT, required=True, metavar="FILE", help="A list of pairs."
)
@options.model
@options.pipeline
@options.output("OUT.csv")
@options.scheduler
def score(data: str, layout: Layout, pairs_file: str, output: Path, **choices: Any) -> None:
    """Write the log10 likelihood ratio of each listed pair."""
    from faceprior.data.pairs import load_pairs
    from faceprior.data.tables import write_csv
    from faceprior.verification.scoring import people_known, score_pairs

    pairs = load_pairs(pairs_file, options.load(data, layout, purpose="score"))
    verifier = options.verifier(pairs.dataset, **choices)
    with progress():
        ratios = score_pairs(verifier, pairs).tolist()
    cells = ["" if math.isnan(ratio) else ratio for ratio in ratios]
    write_csv(output, ["a", "b", "log10_lr"], zip(pairs.a, pairs.b, cells, strict=True))
    note(f"Wrote the scores to {output}.")
    if "" in cells:
        row = cells.index("")
        gaps = f"{cells.count(''):,} of {len(cells):,}"
        note(f"Left {gaps} empty for want of an image or its face, first {pairs.a[row]} and {pairs.b[row]}.")
    if known := people_known(verifier, pairs):
        note(
            f"The model was trained on {known:,} of these people, by name, so these scores are no test of it."
        )
