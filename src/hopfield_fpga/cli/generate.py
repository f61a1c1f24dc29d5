"""`hopfield generate`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hopfield_fpga.cli.options import add_core_options, chosen_core, overrides
from hopfield_fpga.cli.report import Report
from hopfield_fpga.export.block import BUSES
from hopfield_fpga.memory.store import load_memory


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="the folder to write")
    add("--name", default="hopfield", help="of the top module, and the prefix of names in C")
    add("--bus", type=str.lower, choices=BUSES, default="stream", help="default: stream")
    add("--network", type=Path, metavar="NET", help="bake these weights in")
    add_core_options(parser)


def run(args: Namespace) -> Report:
    from hopfield_fpga.export.folder import fitting_core, generate

    memory = load_memory(args.network) if args.network else None
    if memory and not (args.preset or args.config):
        config = fitting_core(memory, **overrides(args))
    else:
        config = chosen_core(args)
    paths = generate(args.output, config, name=args.name, bus=args.bus, network=memory)
    files = list(map(str, paths))
    data = {"files": files, "name": args.name, "bus": args.bus}
    data |= {key: getattr(config, key) for key in ("neurons", "weight_bits", "lanes", "replicas")}
    return Report("\n".join(files), data)
