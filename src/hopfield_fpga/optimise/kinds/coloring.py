"""Graph colouring with the fewest colours. A neuron stands for a vertex in one colour."""

import numpy as np

from hopfield_fpga.core.config import MAX_NEURONS
from hopfield_fpga.optimise.instance import Flags, Instance
from hopfield_fpga.optimise.kinds.independent_set import packing
from hopfield_fpga.optimise.problem import Attempt, Encoding, Problem, chosen_columns
from hopfield_fpga.protocol import Integers
from hopfield_fpga.support.errors import whole_number

MOST_ATTEMPTS = 6


class Coloring(Problem):
    """Each attempt offers one colour fewer than the best so far used.

    The host only bounds the count. Every colouring that is reported comes from the core.
    """

    kind = "coloring"
    quantity = "number of colours"
    picture = "colouring"

    def __init__(
        self, instance: Instance, maximize: bool | None = None, colors: int | None = None
    ) -> None:
        super().__init__(instance, maximize)
        if colors is None:
            self.fewest = _some_clique(instance.adjacency)
            room = max(self.fewest, MAX_NEURONS // self.size)
            self.most = min(_greedy_colours(instance.adjacency) + 1, room, self.size)
        else:
            colors = min(whole_number("colors", colors, 1, MAX_NEURONS), self.size)
            self.fewest = self.most = colors
        self.check_neurons(self.size * self.most, f"{self.size:,} vertices in {self.most} colours")
        self.attempts = min(self.most - self.fewest + 1, MOST_ATTEMPTS)

    @property
    def effort(self) -> tuple[int, int]:
        return 16 * self.attempts, max(
            200, min(2 * self.size**2, 3_000_000 // (self.size * self.most))
        )

    def encode(self, attempt: Attempt) -> Encoding:
        colours = self.most if attempt.best is None else max(self.fewest, int(attempt.best) - 1)
        same = np.eye(colours, dtype=bool)
        second_colour = np.kron(np.eye(self.size, dtype=bool), ~same)
        return packing(second_colour | np.kron(self.instance.adjacency, same), attempt.levels)

    def decode(self, on: Flags) -> Integers:
        """The colours in use are numbered from 0, without gaps."""
        colours = chosen_columns(on, self.size)
        return colours if colours.min() < 0 else np.unique(colours, return_inverse=True)[1]

    def objective(self, solution: Integers) -> float | None:
        clash = self.instance.adjacency & (solution[:, None] == solution)
        return None if solution.min() < 0 or clash.any() else len(set(solution.tolist()))


def _some_clique(adjacency: Flags) -> int:
    """The largest of those that grow greedily from the best-linked vertices."""
    ranked, largest = np.argsort(-adjacency.sum(axis=1), kind="stable"), 1
    for start in ranked[:64]:
        candidates, members = ranked[adjacency[start, ranked]], 1
        while len(candidates):
            candidates, members = candidates[adjacency[candidates[0], candidates]], members + 1
        largest = max(largest, members)
    return largest


def _greedy_colours(adjacency: Flags) -> int:
    """Brelaz's rule: next is the vertex whose neighbours have the most colours.

    networkx's version of it takes cubic time.
    """
    size = len(adjacency)
    taken = np.zeros((size, size + 1), bool)
    urgency, count = adjacency.sum(axis=1) / size, 0
    for _ in range(size):
        vertex = urgency.argmax()
        colour = int(taken[vertex].argmin())
        urgency += adjacency[vertex] & ~taken[:, colour]
        taken[:, colour] |= adjacency[vertex]
        urgency[vertex], count = -np.inf, max(count, colour + 1)
    return count
