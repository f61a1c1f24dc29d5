"""The cocotb test: drives the Verilog and the model alike, and compares them on every cycle."""

import json
import os
import random
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cocotb
from cocotb.triggers import Timer

from hopfield_fpga.config import CoreConfig
from hopfield_fpga.files import replacing
from hopfield_fpga.golden_model.ports import Inputs, Ports
from hopfield_fpga.sim.probes import Probes
from hopfield_fpga.sim.stimulus import Scene, Stimulus
from hopfield_fpga.sim.waveform import Sample, write_waveform

HISTORY = 2000  # cycles in the waveform
REPORT_EVERY = 500  # cycles
SIGNED = ("monitor_field", "monitor_energy")


class Mismatch(Exception):
    pass


class Bench:
    def __init__(self, dut: Any, job: dict[str, Any]) -> None:
        self.dut, self.model = dut, Ports(CoreConfig(**job["config"]), job["neurons"])
        self._report_path = job["report"]
        self.cycles = 0
        self.history: deque[Sample] = deque(maxlen=HISTORY)
        self._probes = Probes(dut, self.model)
        self._random = random.Random(job["seed"])
        self._half_period = Timer(5, "ns")
        self._driven: Inputs | None = None

    def report(self, **outcome: Any) -> None:
        with replacing(self._report_path) as draft:
            draft.write_text(json.dumps({"cycles": self.cycles, **outcome}))

    async def power_up(self) -> None:
        await self._clock(Inputs(rst=1))

    async def play(self, scene: Scene) -> None:
        """Sends the words with random stalls on both streams, until the core is idle again."""
        chance, words = self._random.random, deque(scene.words.tolist())
        eagerness = self._random.choice([1.0, 0.9, 0.5]) if len(words) < 2000 else 0.98
        offering, began = False, self.cycles
        while words or self.model.outputs["busy"] or scene.reset_after is not None:
            offering = bool(words) and (offering or chance() < eagerness)
            reset = self.cycles - began == scene.reset_after
            data = words[0] if offering else self._random.getrandbits(32)
            inputs = Inputs(int(reset), int(offering), data, int(chance() < eagerness))
            if offering and self.model.outputs["command_ready"]:
                words.popleft()
                offering = False
            self._compare(inputs)
            await self._clock(inputs)
            self.model.clock(inputs)
            self.cycles += 1
            if self.cycles % REPORT_EVERY == 0:
                self.report()
            if reset:
                return

    async def _clock(self, inputs: Inputs) -> None:
        self.dut.clk.value = 0
        for index, name in enumerate(inputs._fields):
            if self._driven is None or inputs[index] != self._driven[index]:
                getattr(self.dut, name).value = inputs[index]
        self._driven = inputs
        await self._half_period
        self.dut.clk.value = 1
        await self._half_period

    def _compare(self, inputs: Inputs) -> None:
        expected = self.model.outputs
        actual = {name: self._probes.port(name, name in SIGNED) for name in expected}
        self.history.append(Sample(self.cycles, inputs._asdict(), expected, actual))
        differences = [(n, actual[n], value) for n, value in expected.items() if actual[n] != value]
        if differences := self._probes.differences() + differences:
            name, hardware, model = differences[0]
            raise Mismatch(
                f"cycle {self.cycles}, {name}: the Verilog has {hardware}, the model {model}"
            )


def _scenes(bench: Bench, seed: int, cycles: int) -> Iterator[Scene]:
    stimulus = Stimulus(bench.model.core, seed)
    yield from stimulus.tour()
    while bench.cycles < cycles:
        yield from stimulus.encore()


@cocotb.test()
async def core_matches_model(dut: Any) -> None:
    job = json.loads(Path(os.environ["HOPFIELD_BENCH"]).read_text())
    bench = Bench(dut, job)
    await bench.power_up()
    try:
        for scene in _scenes(bench, job["seed"], job["cycles"]):
            await bench.play(scene)
    except Mismatch as mismatch:
        write_waveform(Path(job["waveform"]), bench.history)
        bench.report(mismatch=str(mismatch))
        raise
    bench.report(mismatch=None)
