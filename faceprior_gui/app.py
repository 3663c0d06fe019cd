"""The `faceprior-gui` command."""

import gc
import os
import sys
from pathlib import Path

import click

from faceprior.base.errors import InputError, explain
from faceprior_gui import display
from faceprior_gui.pages import PAGES


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path), metavar="[PATH]...")
@click.option("--page", type=click.Choice(list(PAGES)), help="The page to open.")
@click.option(
    "--theme", type=click.Choice(["system", "light", "dark"]), help="The colours, for this time only."
)
@click.option("--size", type=(int, int), metavar="WIDTH HEIGHT", help="The size of the window.")
@click.option(
    "--screenshot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Save the window as an image once its work is done, and exit.",
)
def main(
    paths: tuple[Path, ...],
    page: str | None,
    theme: str | None,
    size: tuple[int, int] | None,
    screenshot: Path | None,
) -> None:
    """Open a dataset, a study, a model or two photos. With no PATH, train on the bundled sample."""
    if screenshot and display.platform() is None:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # that it has no window manager
    if problem := display.problem():
        click.echo(problem, err=True)
        sys.exit(2)
    gc.disable()  # the imports leave no garbage to look for, and the window then collects by itself
    from faceprior_gui.launch import launch  # only now is Qt known to load

    try:
        sys.exit(launch(paths, page, theme, size, screenshot))
    except InputError as error:
        click.echo(explain(error), err=True)
        sys.exit(2)
