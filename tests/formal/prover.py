"""Claims about generated Verilog, written in Amaranth and put to SymbiYosys."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from amaranth import Assert, Assume, ClockSignal, Instance, Module, ResetSignal, Signal, Value
from amaranth.back import rtlil

from hopfield_fpga.sim.tools import conda_programs

YOSYS = "yosys 0.69.*"  # a native build, since YoWASP's has no ABC program for SymbiYosys to call
METHODS = {  # mode and engine
    "induction": ("prove", "smtbmc --unroll z3 -- --logic QF_BV"),
    "pdr": ("prove", "abc pdr"),
    "bounded": ("bmc", "abc bmc3"),
}
# These are about what is fed to the design under test.
PREMISES = ("symmetric", "manager", "operations", "no_reset", "lawful_rows")
SCRIPT = """\
[options]
mode {mode}
depth {depth}
aigsmt none
timeout {seconds}

[engines]
{engine}

[script]
read_verilog design.v
hierarchy -top dut
proc; flatten; memory_collect; memory_map; check -assert
cd dut; {edits}; cd
read_rtlil claims.il
prep -flatten -top claims

[files]
design.v
claims.il
"""


class Proof(NamedTuple):
    """A claim, how it is proved, and a fault that must break it."""

    claim: str
    method: str
    depth: int  # cycles: of an induction step, or from power-up
    fault: str  # a signal, and the value that it is stuck at
    given: tuple[str, ...] = ()  # claims that are assumed
    cut: tuple[str, ...] = ()  # signals that may take any value that the premises allow
    summarised: tuple[str, ...] = ()  # and those that the other claims in `given` describe

    def control(self, cycles):
        """The claim from power-up, with nothing assumed that a fault inside could make untrue."""
        premises = tuple(name for name in self.given if name in PREMISES)
        return self._replace(method="bounded", depth=cycles, given=premises, summarised=())


class Verdict(NamedTuple):
    outcome: str  # PASS, FAIL or the end of the log
    cycles: int | None = None  # in the run that breaks the claim


class Claims:
    """Each public method of a subclass yields the conditions of one claim."""

    def __init__(self, verilog, inputs):
        self.m, self._verilog = Module(), verilog
        self.free = {name: Signal(bits, name=name) for name, bits in inputs.items()}
        self.fed = dict(self.free)  # what drives each input of the design
        self._taps = {}

    def tap(self, path, shape=1):
        """A port, or any signal or memory word inside the design."""
        return self._taps.setdefault(path, Signal(shape))

    def named(self, value):
        signal = Signal(Value.cast(value).shape())
        self.m.d.comb += signal.eq(value)
        return signal

    def past(self, value, cycles=1):
        """Zero after a reset."""
        for _ in range(cycles):
            later = Signal(Value.cast(value).shape())
            self.m.d.sync += later.eq(value)
            value = later
        return value

    def verdict(self, proof, folder, broken=False, seconds=600):
        """PASS, or FAIL if some run from power-up breaks the claim. The inputs do anything."""
        m = self.m
        m.d.comb += [Assert(condition) for condition in getattr(self, proof.claim)()]
        m.d.comb += [Assume(holds) for name in proof.given for holds in getattr(self, name)()]
        m.submodules.design = Instance(
            "dut",
            *[("i", name, value) for name, value in self.fed.items()],
            *[("o", path, signal) for path, signal in self._taps.items()],
            i_clk=ClockSignal(),
            i_rst=ResetSignal(),
        )
        edits = [f"cutpoint w:{wire}" for wire in (*proof.cut, *proof.summarised)]
        edits += [f"connect -nomap -set {proof.fault}"] * broken
        edits += [f"select -assert-count 1 w:{path}; expose w:{path}" for path in self._taps]
        mode, engine = METHODS[proof.method]
        files = {
            "design.v": self._verilog,
            "claims.il": rtlil.convert(m, "claims", ports=list(self.free.values())),
            "proof.sby": SCRIPT.format(
                mode=mode, engine=engine, depth=proof.depth, edits="; ".join(edits), seconds=seconds
            ),
        }
        for name, text in files.items():
            (folder / name).write_text(text)
        return _symbiyosys(folder)


def _symbiyosys(folder):
    path = [Path(sys.executable).parent, conda_programs(YOSYS), os.environ["PATH"]]
    tools = {"yosys": "yosys", **{name: f"yosys-{name}" for name in ("smtbmc", "witness", "abc")}}
    log = subprocess.run(
        ["yowasp-sby", *(f"--{name}={tool}" for name, tool in tools.items()), "-f", "proof.sby"],
        cwd=folder,
        env=os.environ | {"PATH": os.pathsep.join(map(str, path))},
        capture_output=True,
        text=True,
    ).stdout
    verdict = re.search(r"DONE \((PASS|FAIL)", log)
    frame = re.search(r"was asserted in frame (\d+)", log)
    return Verdict(verdict[1] if verdict else log[-3000:], frame and int(frame[1]) + 1)


def implies(condition, consequence):
    return ~condition | consequence
