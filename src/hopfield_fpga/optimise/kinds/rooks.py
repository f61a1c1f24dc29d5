"""N rooks: one in each row and each column of a board. A neuron stands for a square."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from hopfield_fpga.core.config import MAX_NEURONS
from hopfield_fpga.optimise.instance import Flags, Instance
from hopfield_fpga.optimise.problem import (
    Attempt,
    Encoding,
    Problem,
    binary_network,
    chosen_columns,
    is_permutation,
    rook_moves,
)
from hopfield_fpga.optimise.schedule import Schedule
from hopfield_fpga.protocol import Integers
from hopfield_fpga.support.errors import whole_number


def empty_board(rooks: Any) -> Instance:
    with suppress(ValueError):
        rooks = int(rooks) if isinstance(rooks, str) else rooks
    size = whole_number("the number of rooks", rooks, 1, math.isqrt(MAX_NEURONS))
    return Instance(np.zeros((size, size)), "number", f"{size} x {size}")


class Rooks(Problem):
    kind = "rooks"
    quantity = "number of rooks"
    picture = "board"
    maximize = True

    @property
    def effort(self) -> tuple[int, int]:
        return 16, 20

    def encode(self, attempt: Attempt) -> Encoding:
        """The sum of (rooks in a line - 1)^2 over all rows and columns, with a smaller reward.

        Every local minimum is then a full board, since a free row and a free column always cross.
        """
        network = binary_network(
            2.0 * np.logical_or(*rook_moves(self.size)), np.full(self.size**2, -1.0)
        )
        return Encoding(network, Schedule((0.3, 0.1)))

    def decode(self, on: Flags) -> Integers:
        return chosen_columns(on, self.size)

    def objective(self, solution: Integers) -> float | None:
        return self.size if is_permutation(solution, self.size) else None
