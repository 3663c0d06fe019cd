"""The one error that users are meant to see."""


class InputError(ValueError):
    """A problem that the user can mend. The message is one line: the cause, then the remedy."""


def explain(error: InputError | OSError | MemoryError) -> str:
    """One line for a problem with the input or with the machine."""
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Use fewer images or smaller features."
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}. Check the path, its permissions and the free space."
    return " ".join(str(error).splitlines())
