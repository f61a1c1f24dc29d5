"""How often reads reach a target, and how long it takes to be 99% sure that one has."""

import math
from dataclasses import dataclass

CONFIDENCE = 0.99
Z_95 = 1.959964


@dataclass(frozen=True)
class Success:
    """`hits` of `reads` reached the target in `cycles`, run `batch` reads at a time."""

    target: float
    hits: int
    reads: int
    cycles: int
    batch: int

    @property
    def rate(self) -> float:
        return self.hits / self.reads

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% score interval, which stays sound when all reads hit, or none."""
        extra = Z_95**2
        centre = self.hits + extra / 2
        half = Z_95 * math.sqrt(self.hits * (1 - self.rate) + extra / 4)
        low, high = ((centre + side) / (self.reads + extra) for side in (-half, half))
        return low if self.hits else 0.0, high if self.hits < self.reads else 1.0

    @property
    def cycles_to_solution(self) -> float | None:
        """Never less than one whole batch. None if no read hit."""
        return self._cycles_at(self.rate)

    @property
    def cycles_interval(self) -> tuple[float | None, float | None]:
        low, high = self.interval
        return self._cycles_at(high), self._cycles_at(low)

    def _cycles_at(self, rate: float) -> float | None:
        if not rate:
            return None
        repeats = math.log1p(-CONFIDENCE) / math.log1p(-rate) if rate < 1 else 1
        return max(repeats, self.batch) * self.cycles / self.reads
