"""`hopfield demo`: generate a core, verify it, and recall noisy letters on the RTL."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from hopfield_fpga.cli.recall import pixel_symbols, result_rows
from hopfield_fpga.cli.report import Report
from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.host.device import Device
from hopfield_fpga.memory.font import letters
from hopfield_fpga.memory.recalling import Recall, recall
from hopfield_fpga.memory.text_art import draw
from hopfield_fpga.memory.training import train
from hopfield_fpga.sim.prerequisites import bench_obstacle
from hopfield_fpga.support.progress import log

WORD = "HOPFIELD"
NOISE = 0.1
# Few features, so that Verilator builds it quickly.
CORE = CoreConfig(
    neurons=64, replicas=4, window=8, trace_depth=0, noise=False, random_order=False, inputs=False
)
ABREAST = 4  # letters that fit across an 80-column terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="of the noise (default: 0)")


def run(args: Namespace) -> Report:
    from hopfield_fpga.hw.lib.verilog import core_verilog

    stored = letters(WORD)
    cues = stored.noisy(NOISE, args.seed)
    log.info("1. Generating a core: %s", CORE)
    log.info("   %s lines of Verilog", f"{len(core_verilog(CORE).splitlines()):,}")
    obstacle = bench_obstacle()
    check = _compare_replies(obstacle) if obstacle else _compare_cycles()
    if check.failed:
        return check
    log.info("   %s", check.text)
    log.info("3. Storing the letters %s by the projection rule", WORD)
    memory = train(stored, "projection", weight_bits=CORE.weight_bits)
    log.info("4. Recalling them from %.0f%% noise on the simulated RTL", 100 * NOISE)
    with Device(CORE, "rtl") as device:
        done = recall(memory, cues, device)

    recalled = int((done.results.states == stored.spins).all(axis=1).sum())
    lines = [
        *(line for first in range(0, len(WORD), ABREAST) for line in _panel(done, first)),
        f"\n{recalled} of {len(WORD)} letters recalled exactly.",
        str(device.cost),
        *([f"\n{check.data['left_out']}."] if obstacle else []),
        "\nNext: hopfield train, recall, solve, generate or build (each has --help).",
    ]
    results = {"recalled": recalled, "results": result_rows(done), "cycles": device.cost.cycles}
    return Report("\n".join(lines), check.data | results)


def _compare_cycles() -> Report:
    from hopfield_fpga.sim.verify import verify

    log.info("2. Comparing it with the golden model on every clock cycle")
    verdict = verify(CORE, cycles=10_000)
    data = {"cycles_compared": verdict.cycles_compared, "mismatches": verdict.mismatches}
    return Report(str(verdict), data | {"left_out": None}, failed=verdict.mismatches > 0)


def _compare_replies(obstacle: str) -> Report:
    """The same commands on the `rtl` backend, which needs no cocotb."""
    from hopfield_fpga.doctor.tour import compare
    from hopfield_fpga.sim.rtl import RtlTransport

    log.info("2. Comparing its replies with the golden model's, though not every clock cycle")
    with closing(RtlTransport(CORE)) as core:
        tour = compare(core)
    failed = tour.difference is not None
    data = {
        "cycles_compared": 0,
        "words_compared": tour.words_compared,
        "mismatches": int(failed),
        "left_out": f"The comparison on every clock cycle was left out: {obstacle}",
    }
    passed = f"{tour.words_compared:,} reply words compared with the golden model: no mismatch"
    return Report(f"Mismatch at {tour.difference}" if failed else passed, data, failed)


def _panel(done: Recall, first: int) -> list[str]:
    shown = slice(first, first + ABREAST)
    energies = done.memory.network.energy(done.starts[shown]), done.results.energies[shown]
    states = done.starts[shown], done.results.states[shown]
    lines = []
    for name, rows, values in zip(("cue", "result"), states, energies, strict=True):
        drawings = [draw(row, done.cues.shape, pixel_symbols(2)) for row in rows]
        captions = [f"E = {value:.2f}".center(len(drawings[0][0])) for value in values]
        block = [*map("  ".join, zip(*drawings, strict=True)), "  ".join(captions).rstrip()]
        lines += ["", *(f"{'' if at else name:<8}{line}" for at, line in enumerate(block))]
    return lines
