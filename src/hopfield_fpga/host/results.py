"""What a job on a core gives back."""

from dataclasses import dataclass, field, replace

from hopfield_fpga.core.network import Floats, Spins
from hopfield_fpga.protocol import Integers

BITS_PER_BYTE = 10  # on the wire, with the start and stop bits


@dataclass(frozen=True)
class Cost:
    """Core clocks and host-link bytes, with the times that they project to."""

    cycles: int
    link_bytes: int
    clock_mhz: float
    baud: int = field(compare=False)

    @property
    def core_seconds(self) -> float:
        return self.cycles / self.clock_mhz / 1e6

    @property
    def link_seconds(self) -> float:
        return BITS_PER_BYTE * self.link_bytes / self.baud

    def __sub__(self, earlier: "Cost") -> "Cost":
        cycles, link_bytes = self.cycles - earlier.cycles, self.link_bytes - earlier.link_bytes
        return replace(self, cycles=cycles, link_bytes=link_bytes)

    def __str__(self) -> str:
        rate = f"{self.baud / 1e6:g} Mbaud" if self.baud >= 1e6 else f"{self.baud:,} baud"
        return (
            f"{self.cycles:,} cycles and {self.link_bytes:,} link bytes; projected: core "
            f"{1e3 * self.core_seconds:,.3f} ms at {self.clock_mhz:g} MHz, link "
            f"{1e3 * self.link_seconds:,.3f} ms at {rate}"
        )


@dataclass(frozen=True)
class Trace:
    """The energy at the start, then after each flip (or at each traced sweep, when annealing)."""

    energies: Floats
    neurons: Integers  # neurons[k] flipped between energies[k] and energies[k + 1]
    stride: int  # flips or sweeps between entries
    complete: bool  # false if the trace memory filled up first


@dataclass(frozen=True)
class Results:
    """One row for each cue or read. Energies are the core's, in the network's own units."""

    states: Spins
    energies: Floats
    statuses: list[str]
    sweeps: Integers
    flips: Integers
    traces: list[Trace]
    cost: Cost  # of this call; `Device.cost` also counts the weights
    interrupted: bool = False  # Ctrl-C came first, so there are fewer rows than were asked for
