"""Verilator's line and toggle coverage of a core under `verify`, with what was never reached.

python benchmarks/rtl_coverage.py [--cycles N]
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from hopfield_fpga import CoreConfig, verify
from hopfield_fpga.sim.rtl import cached_verilog

# Every block at once. Short counters can be run to their ends.
CONFIG = CoreConfig(
    **{"neurons": 32, "lanes": 16, "replicas": 4, "window": 8, "sweep_bits": 6, "trace_depth": 64},
    **{"learning": True, "continuous": True, "weight_load": "triangle"},
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles", type=int, default=300_000)
    with TemporaryDirectory() as scratch:
        counts = Path(scratch) / "coverage.dat"
        print(verify(CONFIG, cycles=parser.parse_args().cycles, coverage=counts))
        points = re.findall(r"^C '(.*)' (\d+)$", counts.read_text(), re.MULTILINE)
    source = cached_verilog(CONFIG).splitlines()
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
