"""`hopfield verify`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hopfield_fpga.cli.options import add_core_options, chosen_core
from hopfield_fpga.cli.report import Report
from hopfield_fpga.progress import log
from hopfield_fpga.sim.verify import SIMULATORS, verify


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--simulator", choices=SIMULATORS, default="verilator")
    parser.add_argument("--verilog", type=Path, metavar="FILE", help="check this generated file")
    parser.add_argument("--cycles", type=int, default=10_000, help="compare at least this many")
    parser.add_argument("--seed", type=int, default=0, help="of the commands and the stalls")
    parser.add_argument(
        "--waveform", type=Path, default="mismatch.vcd", metavar="FILE", help="left by a mismatch"
    )
    add_core_options(parser)


def run(args: Namespace) -> Report:
    config = chosen_core(args)
    log.info("Core: %s", config)
    verdict = verify(
        config,
        simulator=args.simulator,
        verilog=args.verilog.read_text() if args.verilog else None,
        cycles=args.cycles,
        seed=args.seed,
        waveform=args.waveform,
    )
    data = {
        "cycles_compared": verdict.cycles_compared,
        "mismatches": verdict.mismatches,
        "first_mismatch": verdict.mismatch,
        "waveform": verdict.waveform and str(verdict.waveform),
    }
    return Report(str(verdict), data, failed=verdict.mismatches > 0)
