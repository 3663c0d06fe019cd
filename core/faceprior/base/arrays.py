"""Names for array types."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# Docstrings give shapes and kinds, which NumPy's types cannot follow through arithmetic.
Array: TypeAlias = NDArray[Any]
