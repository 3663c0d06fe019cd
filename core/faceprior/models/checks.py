"""Refusing a setting that a model cannot take."""

from collections.abc import Collection, Mapping

from faceprior.base.errors import InputError


def check_choice(name: str, value: object, allowed: Collection[str]) -> None:
    if value not in allowed:
        raise InputError(f"There is no {name} {value!r}. Choose from {', '.join(allowed)}.")


def checked(name: str, value: float | None, low: float, high: float) -> float:
    """`value`, which must be a number from `low` to `high`."""
    if value is None or not low <= value <= high:
        raise InputError(
            f"{name} must be from {low:,.10g} to {high:,.10g}, not {value}. Change it, or leave it out."
        )
    return value


def check_ranges(model: object, ranges: Mapping[str, tuple[float, float]]) -> None:
    """`checked`, for each of these settings that is not None."""
    for name, (low, high) in ranges.items():
        if (value := getattr(model, name)) is not None:
            checked(name, value, low, high)
