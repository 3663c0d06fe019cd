"""Numbers as the lessons write them."""

import numpy as np


def number(value: float, places: int = 2) -> str:
    """With a true minus sign, and none on a zero."""
    return f"{value:z,.{places}f}".replace("-", "−")


def rounded(value: float) -> str:
    """To two figures, and never with an exponent."""
    figures = np.format_float_positional(value, 2, fractional=False, trim="-")
    return f"{float(figures):,.0f}" if value >= 1000 else figures
