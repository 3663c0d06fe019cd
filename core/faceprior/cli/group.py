"""The command that sorts unlabelled photos into people."""

from pathlib import Path
from typing import Any

import click

from faceprior.cli import options
from faceprior.cli.output import note, progress
from faceprior.data.layout import Layout


@click.command()
@click.argument("photos", type=options.INPUT)
@options.model
@options.pipeline
@options.output("labels.csv")
@options.scheduler
def group(photos: str, output: Path, **choices: Any) -> None:
    """Sort every face of every photo into people.

    PHOTOS is a folder, an archive or a feature file. The result says who each face is and where it is in
    its photo, and opens as a dataset. No photo is moved or changed.
    """
    import numpy as np

    from faceprior.data.labels import write_labels
    from faceprior.verification.grouping.group import grouped, with_faces_only

    dataset = options.load(photos, Layout(identity=""))
    verifier = options.verifier(dataset, **choices)
    with progress():
        people = with_faces_only(grouped(dataset, verifier))
    write_labels(output, people)
    sizes = np.unique(people.identities, return_counts=True)[1]
    once = sum(sizes == 1)
    note(f"Wrote {output}. Faces: {len(people):,}. People: {len(sizes):,}. Seen only once: {once:,}.")
    if people.skipped:
        first = people.skipped[0]
        note(f"Skipped {len(people.skipped):,}. {first.path}: {first.reason}")
