"""Minimum vertex cover: the vertices that an independent set leaves out."""

import numpy as np

from hopfield_fpga.optimise.instance import Flags
from hopfield_fpga.optimise.kinds.independent_set import IndependentSet
from hopfield_fpga.protocol import Integers


class VertexCover(IndependentSet):
    kind = "vertex-cover"
    maximize = False

    def decode(self, on: Flags) -> Integers:
        return (~on).astype(np.int64)

    def objective(self, solution: Integers) -> float | None:
        outside = super().objective(1 - solution)
        return None if outside is None else self.size - outside
