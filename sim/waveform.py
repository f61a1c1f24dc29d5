"""The cycles before a mismatch as a VCD file, with the Verilog's ports beside the model's."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vcd import VCDWriter


class Sample(NamedTuple):
    cycle: int
    inputs: dict[str, int]
    model: dict[str, int]
    verilog: dict[str, int | str]


def write_waveform(path: Path, samples: Sequence[Sample]) -> None:
    """One nanosecond is one cycle. A port is unknown in the cycles where it means nothing."""
    scopes = Sample._fields[1:]
    names = {(scope, name) for s in samples for scope in scopes for name in getattr(s, scope)}
    with path.open("w") as file:
        with VCDWriter(file, timescale="1 ns", init_timestamp=samples[0].cycle) as writer:
            variables = {key: writer.register_var(*key, "integer", 64) for key in sorted(names)}
            for sample in samples:
                for (scope, name), variable in variables.items():
                    value = getattr(sample, scope).get(name)
                    writer.change(variable, sample.cycle, value if isinstance(value, int) else "x")
