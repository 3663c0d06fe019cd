"""The command that says who is in a photo."""

from typing import Any

import click

from faceprior.cli import options
from faceprior.cli.output import print_json, print_table, progress
from faceprior.data.layout import Layout
from faceprior.verification.verdict import DISCLAIMER, percent


@click.command()
@click.argument("gallery", type=options.INPUT)
@click.argument("photos", metavar="PHOTO...", type=options.INPUT, nargs=-1, required=True)
@options.layout
@options.model
@options.pipeline
@click.option("--top", type=options.COUNT, default=5, help="Candidates that --json lists for each face.")
@options.as_json
def identify(
    gallery: str, photos: tuple[str, ...], layout: Layout, top: int, as_json: bool, **choices: Any
) -> None:
    """Say who, among the people of GALLERY, each face in the photos is.

    GALLERY is any dataset; one photo of each person is enough. A PHOTO may be a folder of photos.
    """
    from faceprior.verification.identify import identify as search

    people = options.load(gallery, layout, purpose="identify")
    with progress():
        results = search(people, photos, count=top, **choices)
    if as_json:
        print_json([result.summary() for result in results])
        return
    rows = []
    for result in results:
        if result.none_of_these is None:
            rows.append([result.photo, "", result.verdict, "", "", ""])
            continue
        best = result.candidates[0]
        chance = result.none_of_these if result.verdict == "none of these" else best.probability
        ratio = f"{best.log10_lr:+.2f}{' (capped)' * best.capped}"
        answer = result.identity or result.verdict
        rows.append([result.photo, str(result.face), answer, percent(chance), best.path, ratio])
    notes = dict.fromkeys(note for result in results for note in result.notes)
    header = ["Photo", "Face", "Answer", "Probability", "Closest photo", "log10 LR"]
    print_table(f"Faces looked for in {people.name}", header, rows, [*notes, DISCLAIMER])
