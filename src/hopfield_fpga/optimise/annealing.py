"""Running one encoding on a core."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfield_fpga import protocol
from hopfield_fpga.core.config import ceil_div
from hopfield_fpga.core.network import Spins
from hopfield_fpga.host.device import Device
from hopfield_fpga.optimise.answer import Run
from hopfield_fpga.optimise.problem import Encoding
from hopfield_fpga.optimise.restarts import FAMILY, anneal_with_restarts
from hopfield_fpga.optimise.schedule import Schedule, automatic_schedule
from hopfield_fpga.protocol import Opcode

# Neuron updates in one line of a schedule. The model heeds Ctrl-C only between lines.
LINE_TRIALS = 2**27


@dataclass(frozen=True)
class Annealing:
    """The settings that all of a job's encodings share."""

    sweeps: int
    temperatures: tuple[float, ...] | None = None
    rule: str | None = None
    update: str = "sequential"
    initial_states: ArrayLike | None = None
    trace: bool = False
    restarts: int = 0

    def run(self, device: Device, encoding: Encoding, reads: int, seed: int) -> Run:
        held = device.load(encoding.network)
        automatic = encoding.schedule or automatic_schedule(held)
        ceiling = 255 * device.config.weight_max / held.scale  # as good as infinite
        temperatures = np.minimum(self.temperatures or automatic.temperatures, ceiling)
        schedule = Schedule(tuple(temperatures.tolist()), self.rule or automatic.rule)
        losses = [encoding.loss, None if held.lossless else f"coefficients {held}"]
        loss = "; ".join(filter(None, losses)) or None
        batch = min(reads, device.config.replicas)
        knots = _subdivided(schedule, batch * self.sweeps * held.neurons)
        settings: dict[str, Any] = {"rule": schedule.rule, "reads": reads, "seed": seed}
        settings |= {"sweeps": self.sweeps, "update": self.update, "trace": self.trace}
        settings["initial_states"] = self.initial_states
        try:
            if self.restarts:
                states, trace, cut = anneal_with_restarts(device, knots, self.restarts, **settings)
                return Run(states, schedule, self.sweeps, loss, trace, cut, family=FAMILY)
            results = device.anneal(knots, **settings)
        except KeyboardInterrupt:
            if not len(states := _unfinished(device, batch)):
                raise
            return Run(states, schedule, self.sweeps, loss, None, interrupted=True)
        trace = results.traces[0] if results.traces else None
        return Run(results.states, schedule, self.sweeps, loss, trace, results.interrupted)


def _subdivided(schedule: Schedule, trials: int) -> list[float]:
    """The same cooling curve, in enough lines that none takes long."""
    knots = schedule.temperatures
    lines = max(1, len(knots) - 1)
    parts = max(1, ceil_div(trials, lines * LINE_TRIALS))
    return np.interp(np.arange(lines * parts + 1) / parts, range(len(knots)), knots).tolist()


def _unfinished(device: Device, replicas: int) -> Spins:
    """The best states of those replicas of an interrupted batch that have run at all."""
    program = device.program()
    for replica in range(replicas):
        program.read(Opcode.READ_RESULT, replica)
        program.read(Opcode.READ_BEST, replica)
    replies = device.execute(program)
    ran = protocol.result_record(device.config).unpack(replies[Opcode.READ_RESULT])["sweeps"] > 0
    on = protocol.unpack_bits(replies[Opcode.READ_BEST], program.neurons)
    return np.where(on[ran], 1, -1).astype(np.int8)
