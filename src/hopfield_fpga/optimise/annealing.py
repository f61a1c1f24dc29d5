"""Running one encoding on a core."""

from dataclasses import dataclass
from typing import Any

from hopfield_fpga.device import Device
from hopfield_fpga.optimise.answer import Run
from hopfield_fpga.optimise.problem import Encoding
from hopfield_fpga.optimise.schedule import Schedule, automatic_schedule


@dataclass(frozen=True)
class Annealing:
    """The settings that all of a job's encodings share."""

    sweeps: int
    temperatures: tuple[float, ...] | None = None
    rule: str | None = None
    update: str = "sequential"
    initial_states: Any = None
    trace: bool = False

    def run(self, device: Device, encoding: Encoding, reads: int, seed: int) -> Run:
        held = device.load(encoding.network)
        automatic = encoding.schedule or automatic_schedule(held)
        schedule = Schedule(
            self.temperatures or automatic.temperatures, self.rule or automatic.rule
        )
        results = device.anneal(
            schedule.temperatures,
            rule=schedule.rule,
            sweeps=self.sweeps,
            reads=reads,
            update=self.update,
            initial_states=self.initial_states,
            seed=seed,
            trace=self.trace,
        )
        losses = [encoding.loss, None if held.lossless else f"coefficients {held}"]
        loss = "; ".join(filter(None, losses)) or None
        trace = results.traces[0] if results.traces else None
        return Run(results.states, schedule, self.sweeps, loss, trace, results.interrupted)
