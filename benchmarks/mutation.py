"""Breaks one operator of the generated Verilog at random, and counts how often `verify` notices.

python benchmarks/mutation.py [--mutants N] [--preset NAME] [--seed S]

All the mutants go into one design, which reads from a file which of them to be, so that it is
compiled only once.
"""

import argparse
import random
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from hopfield_fpga.config import CoreConfig
from hopfield_fpga.sim.rtl import cached_verilog
from hopfield_fpga.sim.verify import verify

SWAPS = {"+": "-", "-": "+", "&": "|", "|": "&", "^": "|", "==": "!=", "!=": "==", "<": ">="}
SWAPS |= {">=": "<", ">": "<=", "<=": ">", "<<": ">>", ">>": "<<", "*": "+"}
OPERATORS = "|".join(map(re.escape, SWAPS))
ASSIGNMENT = re.compile(rf"^(  assign .*? = )(.*?) ({OPERATORS}) (.*);$", re.MULTILINE)


def switchable(design: str, sites: list[re.Match[str]], choice: Path) -> str:
    numbers = {site.start(): number for number, site in enumerate(sites, 1)}

    def rewrite(site: re.Match[str]) -> str:
        if site.start() not in numbers:
            return site[0]
        target, left, operator, right = site.groups()
        broken, sound = (f"{left} {op} {right}" for op in (SWAPS[operator], operator))
        return f"{target}mutant[0] == {numbers[site.start()]} ? {broken} : {sound};"

    reader = f'  reg [15:0] mutant [0:0];\n  initial $readmemh("{choice}", mutant);\n'
    header = re.compile(r"^module [^;]*;\n", re.MULTILINE)
    return header.sub(lambda match: match[0] + reader, ASSIGNMENT.sub(rewrite, design))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=40)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    config = CoreConfig.preset(args.preset)
    design = cached_verilog(config)
    every = list(ASSIGNMENT.finditer(design))
    sites = random.Random(args.seed).sample(every, args.mutants)

    with TemporaryDirectory() as scratch:
        choice, waveform = Path(scratch) / "mutant.hex", Path(scratch) / "mismatch.vcd"
        verilog = switchable(design, sites, choice)

        def mismatch(number: int) -> str | None:
            choice.write_text(f"{number:x}\n")
            return verify(config, verilog=verilog, waveform=waveform).mismatch

        if cause := mismatch(0):
            raise SystemExit(f"the design fails with no mutant: {cause}")
        caught = 0
        for number, site in enumerate(sites, 1):
            caught += (cause := mismatch(number)) is not None
            module = re.findall(r"^module (\w+)", design[: site.start()], re.MULTILINE)[-1]
            print(f"{module}: {site[0].strip()} {cause or 'SURVIVED'}", flush=True)
    print(f"{caught} of {args.mutants} mutants caught, drawn from {len(every):,} operators")


if __name__ == "__main__":
    main()
