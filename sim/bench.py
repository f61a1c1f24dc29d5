"""The cocotb test: drives the Verilog and the model alike, and compares them on every cycle."""

import json
import os
from collections import deque
from pathlib import Path
from typing import Any

import cocotb
from cocotb.triggers import Timer

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.golden_model.ports import Inputs, Ports
from hopfield_fpga.sim.probes import Probes
from hopfield_fpga.sim.traffic import traffic
from hopfield_fpga.sim.waveform import Sample, write_waveform
from hopfield_fpga.support.files import replacing

HISTORY = 2000  # cycles in the waveform
REPORT_EVERY = 500  # cycles
SIGNED = ("monitor_field", "monitor_energy")


class Mismatch(Exception):
    pass


class Bench:
    def __init__(self, dut: Any, job: dict[str, Any]) -> None:
        self.dut, self.model = dut, Ports(CoreConfig(**job["config"]), job["neurons"])
        self._report_path, self._inside = job["report"], job["inside"]
        self.cycles = 0
        self.history: deque[Sample] = deque(maxlen=HISTORY)
        self._probes = Probes(dut, self.model)
        self._half_period = Timer(5, "ns")
        self._driven: Inputs | None = None

    def report(self, **outcome: Any) -> None:
        with replacing(self._report_path) as draft:
            draft.write_text(json.dumps({"cycles": self.cycles, **outcome}))

    async def play(self, seed: int, cycles: int) -> None:
        await self._clock(Inputs(rst=1))
        for inputs in traffic(self.model, seed, cycles):
            self._compare(inputs)
            await self._clock(inputs)
            self.cycles += 1
            if self.cycles % REPORT_EVERY == 0:
                self.report()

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
        if self._inside:
            differences = self._probes.differences() + differences
        if differences:
            name, hardware, model = differences[0]
            raise Mismatch(
                f"cycle {self.cycles}, {name}: the Verilog has {hardware}, the model {model}"
            )


@cocotb.test()
async def core_matches_model(dut: Any) -> None:
    job = json.loads(Path(os.environ["HOPFIELD_BENCH"]).read_text())
    bench = Bench(dut, job)
    try:
        await bench.play(job["seed"], job["cycles"])
    except Mismatch as mismatch:
        write_waveform(Path(job["waveform"]), bench.history)
        bench.report(mismatch=str(mismatch))
        raise
    bench.report(mismatch=None)
