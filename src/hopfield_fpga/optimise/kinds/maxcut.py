"""Max-Cut: split the vertices so that the edges between the two sides weigh the most."""

from hopfield_fpga.core.network import Network
from hopfield_fpga.optimise.problem import Attempt, Encoding, Problem
from hopfield_fpga.protocol import Integers


class MaxCut(Problem):
    kind = "maxcut"
    quantity = "cut"
    picture = "cut"
    maximize = True
    reversible = True

    def encode(self, attempt: Attempt) -> Encoding:
        """The energy is the total weight less twice the cut."""
        return Encoding(Network.trusted(self.instance.couplings(self.sign)))

    def objective(self, solution: Integers) -> float | None:
        low, high, weights = self.instance.edges
        return float((weights * (solution[low] != solution[high])).sum())
