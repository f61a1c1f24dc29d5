"""How many random patterns a rule stores, and how well."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.host.device import Device
from hopfield_fpga.memory.patterns import MAX_PIXELS, Patterns, as_patterns, generator
from hopfield_fpga.memory.recalling import REPLICAS
from hopfield_fpga.memory.training import DEFAULT_BITS, RULES, train
from hopfield_fpga.support.errors import InputError, one_of, whole_number
from hopfield_fpga.support.progress import progress_bar

LOADS = tuple(step / 20 for step in range(1, 13))
ENOUGH = 0.9  # the share of cues that must be recalled exactly
RADII = tuple(step / 50 for step in range(1, 25))


@dataclass(frozen=True)
class Point:
    """One rule, width and load. Shares and radii are fractions."""

    rule: str
    weight_bits: int
    patterns: int
    load: float
    stable: float  # of the patterns
    exact: float  # of the noisy cues, those that end as their own pattern
    overlap: float  # of the results with their patterns, on average
    sweeps: float  # for a cue, on average
    cycles: float
    one_step_radius: float | None  # the most noise that one parallel step removes
    final_radius: float | None  # the most noise that a whole relaxation removes


def capacity_curves(
    device: Device | int = 128,
    rules: Sequence[str] = RULES,
    widths: Sequence[int] = (DEFAULT_BITS,),
    loads: Sequence[float] = LOADS,
    *,
    noise: float = 0.1,
    cues: int = 200,
    basins: bool = True,
    seed: int = 0,
) -> list[Point]:
    """Measures on a device, or on the model of a core with that many neurons.

    Every rule and width gets the same patterns and cues at a load.
    """
    for bits in widths:
        CoreConfig(weight_bits=bits)
    if not isinstance(device, Device):
        widest = max(widths, default=DEFAULT_BITS)
        device = Device(CoreConfig(neurons=device, weight_bits=widest, replicas=REPLICAS))
    config = device.config
    rules = [one_of("rule", rule, {name: name for name in RULES}) for rule in rules]
    if max(widths, default=1) > config.weight_bits:
        raise InputError(f"the core has {config.weight_bits}-bit weights, not {max(widths)}")
    if not all(0 < load < 1 for load in loads):
        raise InputError("a load is patterns over neurons, and must be between 0 and 1")
    whole_number("cues", cues, 1, MAX_PIXELS // config.neurons)
    counts = sorted(
        {min(max(1, round(load * config.neurons)), config.neurons - 1) for load in loads}
    )
    jobs = list(product(dict.fromkeys(rules), dict.fromkeys(widths), counts))
    points = []
    with progress_bar(len(jobs), "networks") as bar:
        for rule, bits, count in jobs:
            points.append(_measure(device, rule, bits, count, noise, cues, basins, seed))
            bar.update()
    return points


def capacities(points: Sequence[Point]) -> dict[tuple[str, int], float]:
    """For each rule and width, the last load before exact recall first falls short."""
    highest = {}
    for curve, members in curves(points).items():
        passed = np.logical_and.accumulate([point.exact >= ENOUGH for point in members]).sum()
        highest[curve] = members[passed - 1].load if passed else 0.0
    return highest


def curves(points: Sequence[Point]) -> dict[tuple[str, int], list[Point]]:
    grouped: dict[tuple[str, int], list[Point]] = {}
    for point in points:
        grouped.setdefault((point.rule, point.weight_bits), []).append(point)
    return grouped


def _measure(
    device: Device,
    rule: str,
    bits: int,
    count: int,
    noise: float,
    cues: int,
    basins: bool,
    seed: int,
) -> Point:
    size = device.config.neurons
    random = generator(seed)
    stored = as_patterns(random.choice([-1, 1], (count, size)))
    targets = stored[[cue % count for cue in range(cues)]]
    starts = targets.noisy(noise, random).spins
    memory = train(stored, rule, weight_bits=bits)
    device.load(memory.network)
    results = device.recall(starts)
    overlaps = (results.states * targets.spins).mean(axis=1)
    one_step = basins and device.config.parallel
    return Point(
        *(rule, bits, count, count / size),
        stable=float(memory.stable.mean()),
        exact=float((overlaps == 1).mean()),
        overlap=float(overlaps.mean()),
        sweeps=float(results.sweeps.mean()),
        cycles=results.cost.cycles / cues,
        one_step_radius=_radius(device, targets, random, "parallel", 1) if one_step else None,
        final_radius=_radius(device, targets, random, "sequential", None) if basins else None,
    )


def _radius(
    device: Device, targets: Patterns, random: np.random.Generator, update: str, sweeps: int | None
) -> float:
    def fails(noise: float) -> bool:
        starts = targets.noisy(noise, random).spins
        states = device.recall(starts, update=update, max_sweeps=sweeps).states
        return bool((states == targets.spins).all(axis=1).mean() < ENOUGH)

    passed = bisect_left(RADII, True, key=fails)  # recall only gets worse with more noise
    return RADII[passed - 1] if passed else 0.0
