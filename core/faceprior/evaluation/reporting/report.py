"""One self-contained HTML page with everything needed to judge and repeat an evaluation."""

from importlib.metadata import version
from pathlib import Path

from faceprior.base.files import replacing
from faceprior.evaluation.reporting import tables
from faceprior.evaluation.results import Evaluation

_LISTED_FACELESS = 500
_STANDINGS = {"better": "Better than", "within noise": "Within noise of", "worse": "Worse than"}


def write_report(evaluation: Evaluation, path: str | Path, command: str) -> None:
    """`command` is the command line that makes the results again."""
    import jinja2

    from faceprior.evaluation.reporting.charts import charts

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        setup=evaluation.setup,
        finding=_finding(evaluation),
        main=tables.main_table(evaluation),
        further=tables.further_tables(evaluation),
        conditions=tables.condition_tables(evaluation),
        charts=charts(evaluation),
        settings={name: assessment.settings for name, assessment in evaluation.assessments.items()},
        listed_faceless=evaluation.setup.faceless[:_LISTED_FACELESS],
        command=command,
        version=version("faceprior"),
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _finding(evaluation: Evaluation) -> str:
    """The result in a sentence or two."""
    metric, reference = evaluation.headline, evaluation.reference
    best, title = evaluation.best(metric), tables.metric_title(metric)
    value = evaluation.assessments[best].figures[metric].value
    if len(evaluation.assessments) == 1:
        return f"{title} is {value:.2%} with {best}."
    groups, sentences = tables.standings(evaluation), [f"{title} is best with {best}, at {value:.2%}."]
    for kind, words in _STANDINGS.items():
        if groups[kind]:
            sentences.append(f"{words} {reference}: {', '.join(groups[kind])}.")
    return " ".join(sentences)
