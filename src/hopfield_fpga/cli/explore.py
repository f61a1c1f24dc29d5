"""`hopfield explore`."""

import os
import re
import tomllib
from argparse import ArgumentParser, Namespace
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tabulate import tabulate

from hopfield_fpga.boards.catalogue import find_board
from hopfield_fpga.boards.explore import Point, dask_executor, explore, grid, plot, varied
from hopfield_fpga.cli.options import add_core_options, chosen_core, overrides
from hopfield_fpga.cli.report import Report
from hopfield_fpga.core.config import presets
from hopfield_fpga.support.errors import InputError, one_of, whole_number
from hopfield_fpga.support.figures import PLOT


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--board", default="icebreaker", help="default: icebreaker")
    parser.add_argument(
        "--sweep",
        action="append",
        default=[],
        metavar="KEY=A,B",
        help="a parameter of the core and its values, such as lanes=8,16; may be repeated",
    )
    parser.add_argument("--seeds", type=int, default=1, metavar="N", help="placer seeds 1 to N")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="local processes; default: one a core")
    where.add_argument("--dask", metavar="ADDRESS", help="the scheduler of a Dask cluster")
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("explore"), metavar="DIR", help="default: explore"
    )
    add_core_options(parser)


def _axes(sweeps: list[str]) -> dict[str, list[Any]]:
    axes: dict[str, list[Any]] = {}
    for sweep in sweeps:
        key, _, values = sweep.lower().partition("=")
        if not (words := re.findall(r"[^,;\s]+", values)):
            raise InputError(f"--sweep takes KEY=A,B, such as lanes=8,16, not {sweep!r}")
        axes.setdefault(key.strip().replace("-", "_"), []).extend(map(_value, words))
    return axes


def _value(word: str) -> Any:
    try:
        return tomllib.loads(f"value = {word}")["value"]
    except ValueError:
        return word


def _row(point: Point, keys: list[str]) -> list[object]:
    row = [*(point.core[key] for key in keys), point.seed]
    if point.fmax_mhz is None or point.clock_mhz is None:
        return [*row, "", "", "", point.problem]
    verdict = "meets" if point.fmax_mhz >= point.clock_mhz else "misses"
    row += [point.used["logic_cells"], point.used["block_rams"], f"{point.fmax_mhz:.1f}"]
    return [*row, f"{verdict} {point.clock_mhz:g} MHz"]


def run(args: Namespace) -> Report:
    board, axes = find_board(args.board), _axes(args.sweep)
    if args.config:
        base = asdict(chosen_core(args))
    else:  # a preset leaves some widths open, so that they follow what is swept
        base = one_of("preset", args.preset or board.preset, presets())
    cores = grid(base, {key: [value] for key, value in overrides(args).items()} | axes)
    seeds = range(1, whole_number("seeds", args.seeds, 1, 1000) + 1)
    jobs = whole_number("jobs", (os.cpu_count() or 1) if args.jobs is None else args.jobs, 1, 1000)
    record, picture = args.output / "points.json", args.output / "size-speed.png"
    PLOT.check(picture)
    with dask_executor(args.dask) if args.dask else ProcessPoolExecutor(jobs) as executor:
        points = explore(board, cores, seeds, record=record, executor=executor)
    keys = list(axes) or varied(points)
    plot(points, picture, keys)
    heads = [*keys, "seed", "logic cells", "block RAMs", "routed MHz", "result"]
    text = tabulate([_row(point, keys) for point in points], heads)
    return Report(
        f"{text}\nWrote {record} and {picture}",
        {"points": [asdict(point) for point in points], "files": [str(record), str(picture)]},
        failed=all(point.problem for point in points),
    )
