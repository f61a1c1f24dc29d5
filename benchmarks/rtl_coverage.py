"""Verilator's line and toggle coverage of a core under `verify`, with what was never reached.

python benchmarks/rtl_coverage.py [--annealer] [--cycles N]
"""

import argparse
import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from hopfield_fpga import CoreConfig, verify
from hopfield_fpga.sim.rtl import cached_verilog

# Between them these have every block. Short counters can be run to their ends.
LEARNER = CoreConfig(
    **{"neurons": 32, "lanes": 16, "replicas": 4, "window": 8, "sweep_bits": 6, "trace_depth": 64},
    **{"learning": True, "continuous": True, "weight_load": "triangle"},
)
ANNEALER = replace(
    LEARNER, lanes=32, learning=False, continuous=False, annealer=True, two_flips=True
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles", type=int, default=300_000)
    parser.add_argument("--annealer", action="store_true", help="in place of learning")
    args = parser.parse_args()
    config = ANNEALER if args.annealer else LEARNER
    with TemporaryDirectory() as scratch:
        counts = Path(scratch) / "coverage.dat"
        print(verify(config, cycles=args.cycles, coverage=counts))
        points = re.findall(r"^C '(.*)' (\d+)$", counts.read_text(), re.MULTILINE)
    source = cached_verilog(config).splitlines()
    totals, reached, holes = Counter(), Counter(), defaultdict(set)
    for key, count in points:
        point = dict(re.findall("\x01(\\w+)\x02([^\x01]*)", key))
        kind, module = point["page"].removeprefix("v_").split("/")
        text = source[int(point["l"]) - 1].strip()
        if "dump_module" in text:  # Yosys's constant guard, which wakes `always @*` at time 0
            continue
        totals[kind] += 1
        reached[kind] += count != "0"
        if count == "0":
            signal = re.sub(r"\[\d+\]|:.*", "", point["o"])
            signal = re.sub(r"__0(\w\w)", lambda code: chr(int(code[1], 16)), signal)
            holes[kind, module].add(signal if kind == "toggle" else f"{point['l']}: {text}")
    for (kind, module), names in sorted(holes.items()):
        print(f"{kind} in {module}: {', '.join(sorted(names))}")
    for kind, total in totals.items():
        print(f"{kind}: {reached[kind]:,} of {total:,} ({reached[kind] / total:.1%})")


if __name__ == "__main__":
    main()
