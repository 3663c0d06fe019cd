"""Ranks are set as shares of the dimension, so that they keep their meaning while it is being chosen."""

from faceprior.base.errors import InputError
from faceprior.models.tuning import Choice

SHARES = Choice((0.1, 0.2, 0.35, 0.5, 0.75, 1.0), 1.0)


def share_of(count: int, share: float | None) -> int:
    """At least 1 of `count`."""
    if share is None or not 0 < share <= 1:
        raise InputError(f"A rank is a share of the dimensions, above 0 and at most 1, not {share}.")
    return max(1, round(share * count))
