"""Features that count local binary patterns."""

import numpy as np

from faceprior.base.arrays import Array
from faceprior.faces.alignment import grey
from faceprior.faces.features.kind import Kind
from faceprior.faces.features.patterns import PATTERNS, binary_patterns, cell_histograms, hellinger


class GridLBP(Kind):
    """The learned prior paper's feature: 15×12 cells of 59 bins."""

    size = 15 * 12 * PATTERNS

    def describe(self, crop: Array) -> Array:
        return hellinger(cell_histograms(binary_patterns(grey(crop)), 10, PATTERNS))

    def draw(self, crop: Array) -> Array:
        return binary_patterns(grey(crop)) * np.uint8(255 // PATTERNS)
