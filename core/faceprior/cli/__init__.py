"""The command line: parses, calls `faceprior.study`, prints.

Each command imports what it needs when it runs, so that `--help` and `verify` start quickly.
"""

import atexit
import gc
import io
import sys

import click

from faceprior.base.errors import InputError, explain
from faceprior.cli import datasets, evaluate, experiment, group, identify, models, output, verify


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    result_callback=output.print_notes,
)
@click.version_option(package_name="faceprior")
def commands() -> None:
    """Bayesian face verification, for research and teaching and not for decisions about people.

    DATA is a folder of photos, a labels.csv, an archive of these, or a feature file.
    """


for command in (
    verify.verify,
    verify.score,
    identify.identify,
    group.group,
    datasets.inspect,
    datasets.extract,
    datasets.datasets,
    models.train,
    models.methods,
    models.models,
    evaluate.evaluate,
    experiment.experiment,
):
    commands.add_command(command)


def main(arguments: list[str] | None = None) -> int:
    """Run a command. A problem with the input is one line on standard error, and status 2."""
    atexit.register(gc.freeze)  # or Python would search every library for garbage as it exits, for 0.1 s
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error does with what it cannot encode
    try:
        return (
            commands.main(arguments, "faceprior", standalone_mode=False, obj=arguments or sys.argv[1:]) or 0
        )
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "faceprior"
        problem = f"{' '.join(error.format_message().split())} See '{path} --help'."
    except (InputError, OSError, MemoryError) as error:
        problem = explain(error)
    except click.Abort:
        return 130
    click.echo(f"Error: {problem}", err=True)
    return 2
