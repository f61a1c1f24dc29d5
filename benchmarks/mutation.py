"""Breaks one operator of the generated Verilog at random, and counts how often `verify` notices.

python benchmarks/mutation.py [--mutants N] [--preset NAME] [--simulator icarus|verilator]
"""

import argparse
import random
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from hopfield_fpga.config import CoreConfig
from hopfield_fpga.errors import CheckFailed
from hopfield_fpga.sim.rtl import cached_verilog
from hopfield_fpga.sim.verify import SIMULATORS, verify

SWAPS = {"+": "-", "-": "+", "&": "|", "|": "&", "^": "|", "==": "!=", "!=": "==", "<": ">="}
SWAPS |= {">=": "<", ">": "<=", "<=": ">", "<<": ">>", ">>": "<<", "*": "+"}
BINARY_OPERATOR = re.compile(r"^  assign .*? = .*?[\w\])}] +(\S{1,2}) [\w\\${(]", re.MULTILINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=40)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--simulator", choices=SIMULATORS, default="icarus")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    config = CoreConfig.preset(args.preset)
    design = cached_verilog(config)
    sites = [site for site in BINARY_OPERATOR.finditer(design) if site[1] in SWAPS]

    caught = 0
    for site in random.Random(args.seed).sample(sites, args.mutants):
        mutant = design[: site.start(1)] + SWAPS[site[1]] + design[site.end(1) :]
        with TemporaryDirectory() as scratch:
            try:
                waveform = Path(scratch) / "mismatch.vcd"
                verdict = verify(
                    config, simulator=args.simulator, verilog=mutant, waveform=waveform
                )
                cause = verdict.mismatch
            except CheckFailed as error:
                cause = str(error).splitlines()[0]
        caught += cause is not None
        module = re.findall(r"^module (\w+)", design[: site.start()], re.MULTILINE)[-1]
        line = design.count("\n", 0, site.start()) + 1
        print(f"{module}, line {line}, {site[1]}: {cause or 'SURVIVED'}", flush=True)
    print(f"{caught} of {args.mutants} mutants caught, drawn from {len(sites):,} operators")


if __name__ == "__main__":
    main()
