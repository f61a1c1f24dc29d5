"""`hopfield demo`: generate a core, verify it, and recall noisy letters on the RTL."""

from argparse import ArgumentParser, Namespace

from hopfield_fpga.cli.recall import pixel_symbols, result_rows
from hopfield_fpga.cli.report import Report
from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.host.device import Device
from hopfield_fpga.memory.font import letters
from hopfield_fpga.memory.recalling import Recall, recall
from hopfield_fpga.memory.text_art import draw
from hopfield_fpga.memory.training import train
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
    from hopfield_fpga.sim.verify import verify

    stored = letters(WORD)
    cues = stored.noisy(NOISE, args.seed)
    log.info("1. Generating a core: %s", CORE)
    log.info("   %s lines of Verilog", f"{len(core_verilog(CORE).splitlines()):,}")
    log.info("2. Comparing it with the golden model on every clock cycle")
    verdict = verify(CORE, cycles=10_000)
    data = {"cycles_compared": verdict.cycles_compared, "mismatches": verdict.mismatches}
    if verdict.mismatches:
        return Report(str(verdict), data, failed=True)
    log.info("   %s", verdict)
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
        "\nNext: hopfield train, recall, solve, generate or build (each has --help).",
    ]
    results = {"recalled": recalled, "results": result_rows(done), "cycles": device.cost.cycles}
    return Report("\n".join(lines), data | results)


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
