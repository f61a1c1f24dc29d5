"""`hopfield capacity`: how many random patterns each rule stores."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from hopfield_fpga.cli.options import add_backend_options, add_core_options, open_device
from hopfield_fpga.cli.report import Report
from hopfield_fpga.memory.capacity import ENOUGH, LOADS, Point, capacities, capacity_curves
from hopfield_fpga.memory.recalling import REPLICAS
from hopfield_fpga.memory.training import DEFAULT_BITS, RULES
from hopfield_fpga.support.figures import PLOT
from hopfield_fpga.support.outputs import check_outputs

HEADING = (
    "rule          bits  load  stable  exact  overlap  sweeps  cycles  radius: one step, final"
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--rule", nargs="+", type=str.lower, choices=RULES, default=RULES, help="default: all")
    add("--bits", nargs="+", type=int, metavar="N", help="widths to compare (default: the core's)")
    add("--loads", nargs="+", type=float, default=LOADS, metavar="L", help="patterns / neurons")
    add("--noise", type=float, default=0.1, metavar="FRACTION", help="in each cue (default: 0.1)")
    add("--cues", type=int, default=200, metavar="N", help="for each point (default: 200)")
    add("--no-basins", action="store_true", help="leave out the radii, which take most time")
    add("--plot", type=Path, metavar="PICTURE", help="draw the curves")
    add_core_options(parser)
    add_backend_options(parser)


def run(args: Namespace) -> Report:
    widest = max(args.bits or [DEFAULT_BITS])
    fitting = {"neurons": 128, "weight_bits": widest, "replicas": REPLICAS, "noise": False}
    check_outputs([(PLOT, args.plot)], [args.config])
    with open_device(args, lambda: fitting) as device:
        points = capacity_curves(
            *(device, args.rule, args.bits or [device.config.weight_bits], args.loads),
            noise=args.noise,
            cues=args.cues,
            basins=not args.no_basins,
            seed=args.seed,
        )
    if args.plot:
        from hopfield_fpga.memory.charts import plot_capacity

        plot_capacity(points, args.plot)
    highest = capacities(points)
    lines = [
        *(HEADING, *map(_line, points), ""),
        f"Highest load with {ENOUGH:.0%} exact recall from {args.noise:.0%} noise:",
        *(f"{rule:<13} {bits:>4} {load:>5.2f}" for (rule, bits), load in highest.items()),
    ]
    data = {
        "neurons": device.config.neurons,
        "points": list(map(asdict, points)),
        "capacities": [
            {"rule": rule, "weight_bits": bits, "load": load}
            for (rule, bits), load in highest.items()
        ],
    }
    return Report("\n".join(lines), data)


def _line(point: Point) -> str:
    radii = (point.one_step_radius, point.final_radius)
    one_step, final = ("-" if radius is None else f"{radius:.0%}" for radius in radii)
    return (
        f"{point.rule:<13} {point.weight_bits:>4} {point.load:>5.2f} {point.stable:>7.0%} "
        f"{point.exact:>6.0%} {point.overlap:>8.3f} {point.sweeps:>7.1f} {point.cycles:>7.0f} "
        f"{one_step:>17} {final:>6}"
    )
