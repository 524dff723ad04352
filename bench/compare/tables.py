"""The rows that every writer is given."""

import os
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Table: TypeAlias = NDArray[np.floating]

SHARED = Path(os.environ.get("SIMREC_SHARED", Path(__file__).parents[3] / "shared"))
SU2_HISTORY = SHARED / "histories/runs/su2_shedding/history.csv.gz"
INNER_ITERATIONS = 25


def solver_like(rows: int, channels: int) -> Table:
    """A time, then three saw-tooth residuals to every four periodic forces, with noise in the low digits."""
    random = np.random.default_rng(1)
    row = np.arange(rows)
    table = np.empty((rows, channels))
    time = table[:, 0] = row * 1e-3
    for c in range(1, channels):
        noise = random.uniform(-1, 1, rows)
        if (c - 1) % 7 < 3:
            decades = random.uniform(1, 3) + 0.2 * (row % INNER_ITERATIONS)
            table[:, c] = 10**-decades * (1 + 1e-3 * noise)
        else:
            mean, frequency, phase = 1.3 * (c % 2), random.uniform(5, 10), random.uniform(0, 6)
            table[:, c] = mean + 0.4 * np.sin(frequency * time + phase) + 1e-6 * noise
    return table


def su2_like(rows: int) -> Table:
    """The history of an unsteady SU2 run or, without it, as many columns, counters and constants."""
    if SU2_HISTORY.exists():
        return np.loadtxt(SU2_HISTORY, delimiter=",", skiprows=1, max_rows=rows)
    table = solver_like(rows, 34)
    table[:, 0], table[:, 1] = np.divmod(np.arange(rows), INNER_ITERATIONS)
    table[:, 2] = table[:, 0] * 0.15
    table[:, 3:14] = [0, 0.15, 1.2630669378145813, 1000, 1000, 1000, 0.5, 0, 0, 0, 0]
    return table
