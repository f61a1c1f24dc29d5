"""Sweeps cores and placer seeds through place and route, on any `concurrent.futures` executor."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from hopfield_fpga.boards.catalogue import Board, find_board
from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.support.errors import CheckFailed, InputError, whole_number
from hopfield_fpga.support.figures import save_figure
from hopfield_fpga.support.files import replacing
from hopfield_fpga.support.progress import log

MAX_POINTS = 10_000


@dataclass(frozen=True)
class Point:
    """One core and seed. With no `fmax_mhz` it was not routed, and `problem` says why."""

    platform: str
    core: dict[str, Any]
    seed: int
    clock_mhz: float | None = None
    fmax_mhz: float | None = None
    used: dict[str, int] = field(default_factory=dict)
    problem: str | None = None


def grid(base: Mapping[str, Any], axes: Mapping[str, Sequence[Any]]) -> list[CoreConfig]:
    """Every combination of the values on `axes`, over the settings in `base`."""
    if (size := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise InputError(f"a sweep may have {MAX_POINTS:,} points, not {size:,}")
    cores, errors = [], []
    for values in product(*axes.values()):
        try:
            cores.append(CoreConfig.from_settings(base, **dict(zip(axes, values, strict=True))))
        except InputError as error:
            errors.append(error)
    if errors and not cores:
        raise errors[0]
    for problem in dict.fromkeys(map(str, errors)):
        log.info("Left out: %s", problem)
    return cores


def measure(board: Board, config: CoreConfig, seed: int) -> Point:
    from hopfield_fpga.boards.build import Flow
    from hopfield_fpga.boards.design import Design

    name = (board.platform, asdict(config), seed)
    try:
        routed = Flow(Design.of(board, config)).route(seed)
    except (InputError, CheckFailed) as error:
        return Point(*name, problem=str(error))
    used = {resource: count["used"] for resource, count in routed.utilization.items()}
    return Point(*name, routed.design.clock.mhz, routed.fmax_mhz, used)


def explore(
    board: Board | str | Path,
    cores: Iterable[CoreConfig],
    seeds: Iterable[int] = (1,),
    *,
    record: str | Path,
    executor: Executor | None = None,
) -> list[Point]:
    """Saves each point to the JSON file `record` as it ends, and routes none of those again."""
    board, record = find_board(board), Path(record)
    seeds = [whole_number("seed", seed, 0, 2**31 - 1) for seed in seeds]
    # Seeds go outermost, so that workers do not queue for one core's synthesis.
    jobs = {_key(board.platform, asdict(c), s): (c, s) for s, c in product(seeds, list(cores))}
    points = {_key(point.platform, point.core, point.seed): point for point in _read(record)}
    # A failure may have been the machine's, so it is tried again.
    waiting = [key for key in jobs if key not in points or points[key].problem]
    log.info("%d of %d points are already in %s", len(jobs) - len(waiting), len(jobs), record)
    with ExitStack() as stack:
        executor = executor or stack.enter_context(ProcessPoolExecutor())
        futures = {executor.submit(measure, board, *jobs[key]): key for key in waiting}
        for future in futures:
            stack.callback(future.cancel)
        for number, future in enumerate(as_completed(futures), 1):
            try:
                points[futures[future]] = point = future.result()
            except BrokenExecutor:
                raise CheckFailed("a worker died; use fewer --jobs, and run this again") from None
            with replacing(record) as draft:
                draft.write_text(json.dumps([asdict(each) for each in points.values()], indent=1))
            outcome = point.problem or f"{point.fmax_mhz:.1f} MHz"
            log.info("%d/%d %s: %s", number, len(futures), jobs[futures[future]][0], outcome)
    return [points[key] for key in jobs]


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a Dask cluster needs: pip install 'hopfield-fpga[cluster]'") from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise CheckFailed(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)


def _key(*name: Any) -> str:
    return json.dumps(name, sort_keys=True)


def _read(record: Path) -> list[Point]:
    if not record.exists():
        return []
    try:
        return [Point(**entry) for entry in json.loads(record.read_text(encoding="utf-8-sig"))]
    except (ValueError, TypeError):
        raise InputError(f"{record}: not a record of `explore`, so it is left alone") from None


def varied(points: Sequence[Point]) -> list[str]:
    """The parameters that differ between points."""
    return [key for key in CoreConfig.keys() if len({point.core[key] for point in points}) > 1]  # noqa: SIM118


def plot(points: Sequence[Point], path: str | Path, keys: Sequence[str] | None = None) -> None:
    """Logic cells against the routed clock, and against the rate at which weights are added."""
    from matplotlib.figure import Figure

    keys = varied(points) if keys is None else keys
    groups: dict[str, list[Point]] = {}
    for point in points:
        if point.fmax_mhz:
            groups.setdefault(", ".join(f"{k} {point.core[k]}" for k in keys), []).append(point)
    figure = Figure(figsize=(11, 4), layout="constrained")
    clock, rate = figure.subplots(1, 2, sharex=True)
    for label, group in groups.items():
        cells = [point.used["logic_cells"] for point in group]
        speeds = [point.fmax_mhz or 0 for point in group]
        clock.plot(cells, speeds, "o", label=label or "the core")
        rate.plot(cells, [mhz * group[0].core["lanes"] / 1e3 for mhz in speeds], "o")
    clock.set(xlabel="logic cells", ylabel="routed Fmax, MHz (a point for each seed)")
    rate.set(xlabel="logic cells", ylabel="lanes x Fmax, billion weights a second")
    if groups:
        figure.legend(loc="outside right upper", fontsize="small")
    save_figure(figure, path)
