"""Breaks one operator of the generated Verilog at random, and counts how often the bench notices.

python benchmarks/mutation.py [--mutants N] [--preset NAME] [--cycles N] [--seed S]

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
from hopfield_fpga.sim.rtl import cached_verilog
from hopfield_fpga.sim.traffic import traffic
from hopfield_fpga.sim.verilated import shared_library

SHIM, CHOICE = Path(__file__).with_suffix(".cpp"), "mutant.hex"
PORTS = re.findall(r"core\.(\w+),", SHIM.read_text())  # in the order in which it compares them
SWAPS = {"+": "-", "-": "+", "&": "|", "|": "&", "^": "|", "==": "!=", "!=": "==", "<": ">="}
SWAPS |= {">=": "<", ">": "<=", "<=": ">", "<<": ">>", ">>": "<<", "*": "+"}
OPERATORS = "|".join(map(re.escape, SWAPS))
ASSIGNMENT = re.compile(rf"^(  assign .*? = )(.*?) ({OPERATORS}) (.*);$", re.MULTILINE)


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


def recording(config: CoreConfig, cycles: int) -> np.ndarray:
    """A row for each cycle: the inputs, then the model's ports, or -1 where they mean nothing."""
    model, rows = Ports(config), []
    widths = {"monitor_field": config.field_bits, "monitor_energy": config.energy_bits}
    for inputs in traffic(model, 0, cycles):
        shown = {name: value % 2 ** widths.get(name, 32) for name, value in model.outputs.items()}
        rows.append([*inputs, *(shown.get(name, -1) for name in PORTS)])
    return np.array(rows, np.int64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, help="default: every one")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--cycles", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    config = CoreConfig.preset(args.preset)
    design = cached_verilog(config)
    every = list(ASSIGNMENT.finditer(design))
    sites = random.Random(args.seed).sample(every, args.mutants or len(every))
    library = shared_library(switchable(design, sites), "hopfield", SHIM)
    rows, tour = recording(config, args.cycles), len(recording(config, 0))

    with TemporaryDirectory() as scratch, chdir(scratch):

        def cycles_survived(number: int) -> int:
            Path(CHOICE).write_text(f"{number:x}\n")
            return library.replay(rows.ctypes, len(rows))

        if (cycle := cycles_survived(0)) < len(rows):
            raise SystemExit(f"the design fails with no mutant, in cycle {cycle:,}")
        lives = np.array([cycles_survived(number + 1) for number in range(len(sites))])
    for site in compress(sites, lives == len(rows)):
        module = re.findall(r"^module (\w+)", design[: site.start()], re.MULTILINE)[-1]
        print(f"Survived in {module}: {site[0].strip()}")
    print(
        f"Of {len(sites)} mutants, drawn from {len(every):,} operators, the tour of "
        f"{tour:,} cycles catches {np.sum(lives < tour)}, "
        f"and {len(rows):,} cycles {np.sum(lives < len(rows))}"
    )


if __name__ == "__main__":
    main()
