"""Breaks one operator of the generated Verilog at random, and counts how often the bench notices.

python benchmarks/mutation.py [--mutants N] [--preset NAME | --annealer] [--cycles N] [--seed S]

All the mutants go into one design, which reads from a file which of them to be, so that it is
compiled only once. The bench's cycles are recorded once too, and replayed from C++. Only the ports
are compared, so `verify`, which also looks inside, catches at least as many.
"""

import argparse
import random
import re
from contextlib import chdir
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.golden_model.ports import Ports
from hopfield_fpga.hw.monitor.energy import monitor_signature
from hopfield_fpga.sim.rtl import cached_verilog
from hopfield_fpga.sim.traffic import traffic
from hopfield_fpga.sim.verilated import shared_library

SHIM, CHOICE = Path(__file__).with_suffix(".cpp"), "mutant.hex"
# Small, but with three windows, and with two groups of lanes in the chooser.
ANNEALER = CoreConfig(
    36, 3, replicas=4, window=16, sweep_bits=6, trace_depth=20, annealer=True, two_flips=True
)
SWAPS = {"+": "-", "-": "+", "&": "|", "|": "&", "^": "|", "==": "!=", "!=": "==", "<": ">="}
SWAPS |= {">=": "<", ">": "<=", "<=": ">", "<<": ">>", ">>": "<<", "*": "+"}
OPERATORS = "|".join(map(re.escape, SWAPS))
ASSIGNMENT = re.compile(rf"^(  assign .*? = )(.*?) ({OPERATORS}) (.*);$", re.MULTILINE)
MODULE = re.compile(r"^module (\w+)", re.MULTILINE)


def switchable(design: str, sites: list[re.Match[str]]) -> str:
    numbers = {site.start(): number for number, site in enumerate(sites, 1)}

    def rewrite(site: re.Match[str]) -> str:
        if site.start() not in numbers:
            return site[0]
        target, left, operator, right = site.groups()
        broken, sound = (f"{left} {op} {right}" for op in (SWAPS[operator], operator))
        return f"{target}mutant[0] == {numbers[site.start()]} ? {broken} : {sound};"

    reader = f'  reg [15:0] mutant [0:0];\n  initial $readmemh("{CHOICE}", mutant);\n'
    header = re.compile(r"^module [^;]*;\n", re.MULTILINE)
    return header.sub(lambda match: match[0] + reader, ASSIGNMENT.sub(rewrite, design))


def outputs(config: CoreConfig) -> list[str]:
    monitor = [f"monitor_{name}" for name in monitor_signature(config).members]
    return ["command_ready", "reply_valid", "reply_data", "busy", "running", *monitor]


def recording(config: CoreConfig, cycles: int) -> np.ndarray:
    """A row for each cycle: the inputs, then the model's ports, or -1 where they mean nothing."""
    model, ports, rows = Ports(config), outputs(config), []
    widths = {"monitor_field": config.field_bits, "monitor_energy": config.energy_bits}
    for inputs in traffic(model, 0, cycles):
        shown = {name: value % 2 ** widths.get(name, 32) for name, value in model.outputs.items()}
        rows.append([*inputs, *(shown.get(name, -1) for name in ports)])
    return np.array(rows, np.int64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, help="default: every one")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--annealer", action="store_true", help="a small core with two_flips")
    parser.add_argument("--cycles", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    config = ANNEALER if args.annealer else CoreConfig.preset(args.preset)
    design = cached_verilog(config)
    every = list(ASSIGNMENT.finditer(design))
    sites = random.Random(args.seed).sample(every, args.mutants or len(every))
    rows, tour = recording(config, args.cycles), len(recording(config, 0))

    with TemporaryDirectory() as scratch, chdir(scratch):
        shim, ports = (
            Path(scratch, SHIM.name),
            ", ".join(f"core.{name}" for name in outputs(config)),
        )
        shim.write_text(f"#define PORTS {ports}\n{SHIM.read_text()}")
        library = shared_library(switchable(design, sites), "hopfield", shim)

        def cycles_survived(number: int) -> int:
            Path(CHOICE).write_text(f"{number:x}\n")
            return library.replay(rows.ctypes, len(rows))

        if (cycle := cycles_survived(0)) < len(rows):
            raise SystemExit(f"the design fails with no mutant, in cycle {cycle:,}")
        lives = np.array([cycles_survived(number + 1) for number in range(len(sites))])
    modules = np.array([MODULE.findall(design, 0, site.start())[-1] for site in sites])
    for module in sorted(set(modules)):
        own = modules == module
        print(f"{module}: the tour catches {np.sum(own & (lives < tour))} of {np.sum(own)}")
        for site, life in compress(zip(sites, lives, strict=True), own & (lives >= tour)):
            print(f"  {'survives' if life == len(rows) else 'caught later'}: {site[0].strip()}")
    print(
        f"Of {len(sites)} mutants, drawn from {len(every):,} operators, the tour of "
        f"{tour:,} cycles catches {np.sum(lives < tour)}, "
        f"and {len(rows):,} cycles {np.sum(lives < len(rows))}"
    )


if __name__ == "__main__":
    main()
