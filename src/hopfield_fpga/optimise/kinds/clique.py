"""Maximum clique: an independent set of the complement."""

from functools import cached_property

import numpy as np

from hopfield_fpga.optimise.instance import Flags
from hopfield_fpga.optimise.kinds.independent_set import IndependentSet


class Clique(IndependentSet):
    kind = "clique"

    @cached_property
    def conflicts(self) -> Flags:
        return ~self.instance.adjacency & ~np.eye(self.size, dtype=bool)
