"""The part of a kernel matrix that groups of neighbouring rows need, kept for work that may come later.

A copy cannot be changed by the caller in the meantime, and does not keep the whole matrix in memory.
"""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .screening import Sample


def packed(sample: Sample, width: int) -> Sample:
    """Renumbered in the order of its rows. Row i of the kernel holds `width` entries, from (i, i) on."""
    rows, places = sample.rows, np.argsort(sample.rows)
    band = np.zeros((len(rows), width), sample.kernel.dtype)
    for place, row in enumerate(rows.tolist()):
        band[place, : len(rows) - place] = sample.kernel[row].take(rows[place : place + width])
    distinct, original = places[sample.distinct], places[sample.original[rows]]
    return replace(
        sample,
        kernel=band,
        targets=sample.targets[rows],
        rows=places[rows],
        distinct=distinct,
        original=original,
    )


def unpacked(sample: Sample) -> Sample:
    """With a square view of the band. It is right in the upper triangle of any `width` consecutive rows."""
    band = sample.kernel
    strides = band.strides[0] - band.itemsize, band.itemsize
    return replace(sample, kernel=as_strided(band, (len(band), len(band)), strides, writeable=False))
