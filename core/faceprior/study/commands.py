"""The command lines that make a result again."""

import shlex
from dataclasses import fields

from faceprior.study.settings import ModelSettings, Settings

_FLAGS = {"n_components": "components", "n_views": "views", "latent_dim": "latent-dim"}


def inspect_command(source: str, identity_column: str | None, settings: Settings) -> str:
    return _command("inspect", source, identity=identity_column, aligner=settings.aligner)


def evaluate_command(source: str, identity_column: str | None, settings: Settings) -> str:
    """Gives the table of a run in the window: the first fold of the holdout protocol."""
    method = ",".join(settings.methods)
    return _training_command("evaluate", source, identity_column, settings, method=method, trials=1)


def train_command(source: str, identity_column: str | None, settings: Settings, method: str) -> str:
    return _training_command(
        "train", source, identity_column, settings, method=method, output=f"{method}.fpmodel"
    )


def verify_command(a: str, b: str, faces: tuple[int, int] = (0, 0), **options: object) -> str:
    """`options` are those of the command, such as model, features, aligner and bound."""
    chosen = {name: face + 1 for name, face in zip(("face-a", "face-b"), faces, strict=True) if face}
    return _command("verify", a, b, **options, **chosen)


def _training_command(
    name: str, source: str, identity_column: str | None, settings: Settings, **own: object
) -> str:
    names = ["features", "aligner", "condition", "seed", *(f.name for f in fields(ModelSettings))]
    shared = {_FLAGS.get(name, name): getattr(settings, name) for name in names}
    left_out = [f"--leave-out={path}" for path in settings.left_out]
    return _command(name, source, *left_out, **own, identity=identity_column, **shared)


def _command(name: str, *arguments: str, **options: object) -> str:
    flags = [f"--{flag}={value}" for flag, value in options.items() if value is not None]
    return shlex.join(["faceprior", name, *arguments, *flags])
