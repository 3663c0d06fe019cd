"""The studies, models and datasets that were opened last."""

from pathlib import Path
from typing import cast

from faceprior_gui.dialogs import preferences

KEPT = 10


def paths() -> list[Path]:
    return [Path(name) for name in cast(list[str], preferences().value("recent", [], list))]


def remember(path: Path) -> None:
    preferences().setValue("recent", [str(each) for each in dict.fromkeys([path, *paths()])][:KEPT])
