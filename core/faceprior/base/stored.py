"""The classes that model and study files may hold."""

from typing import TypeVar

C = TypeVar("C", bound=type)

STORED: dict[str, type] = {}


def stored(cls: C) -> C:
    """Let files hold instances of `cls`. Its name and its attributes become part of the file format.

    Attributes may be arrays, JSON values, lists, tuples, dicts with text keys and other stored objects.
    Those whose names start with an underscore, and cached properties, are left out.
    """
    STORED[cls.__name__] = cls
    return cls
