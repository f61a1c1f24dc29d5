"""Each verb and its Python call, on each backend, at three sizes."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from tabulate import tabulate

from hopfield_fpga import CoreConfig, Device
from hopfield_fpga.boards.design import Design

SIZES = (16, 200, 2048)
LARGEST_ON_A_BOARD = 200  # no board holds 2,048 neurons at a flip a cycle
PRELUDE = """
import hopfield_fpga as h
core = h.CoreConfig.from_toml("core.toml")
device = lambda backend, port: h.Device(core, backend, port or None)
"""
# A child's peak memory starts from its parent's, so each job gets a small parent.
METER = """
import resource, subprocess, sys, time
start = time.monotonic()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
# The command's arguments, and the same job in Python.
ON_THE_HOST = {
    "`train`, N/10 patterns": (
        "train stored.npy --weight-bits 2 -o net.npz",
        "h.save_memory('net.npz', h.train(h.read_patterns('stored.npy'), weight_bits=2))",
    ),
    "`generate`": ("generate --config core.toml -o core", "h.generate('core', core)"),
    "`verify`": ("verify --config core.toml", "assert not h.verify(core).mismatch"),
}
ON_A_CORE = {
    **{
        f"`recall`, {count:,} cues": (
            f"recall net.npz {count}.npy",
            f"h.recall(h.load_memory('net.npz'), h.read_patterns('{count}.npy'), DEVICE)",
        )
        for count in (100, 1000)
    },
    **{
        f"`solve`, {reads} reads": (
            f"solve maxcut graph.txt --reads {reads} --sweeps 50",
            f"h.solve('maxcut', 'graph.txt', reads={reads}, sweeps=50, device=DEVICE)",
        )
        for reads in (16, 160)
    },
    "`capacity`, one point": (
        "capacity --rule hebb --bits 2 --loads 0.05 --cues 100 --no-basins",
        "h.capacity_curves(DEVICE, ['hebb'], [2], [0.05], cues=100, basins=False)",
    ),
}


def _run(folder: Path, *arguments: str) -> tuple[float, int]:
    """Wall time, and peak memory in MB."""
    command = [sys.executable, "-c", METER, sys.executable, *arguments]
    seconds, kilobytes = subprocess.check_output(command, cwd=folder).split()
    return float(seconds), int(kilobytes) // 1024


def _command(folder: Path, arguments: str) -> tuple[float, int]:
    return _run(folder, "-m", "hopfield_fpga", *arguments.split())


def _cell(folder: Path, arguments: str, call: str) -> str:
    times, peaks = zip(_command(folder, arguments), _run(folder, "-c", PRELUDE + call), strict=True)
    print(arguments, times, peaks, flush=True)
    return f"{times[0]:.1f} / {times[1]:.1f} s, {max(peaks):,} MB"


def _write_inputs(folder: Path, config: CoreConfig) -> None:
    rng, size = np.random.default_rng(0), config.neurons
    (folder / "core.toml").write_text(config.to_toml())
    stored = rng.choice([-1, 1], (max(2, size // 10), size)).astype(np.int8)
    np.save(folder / "stored.npy", stored)
    for count in (100, 1000):
        noise = rng.choice([-1, 1], (count, size), p=[0.1, 0.9]).astype(np.int8)
        np.save(folder / f"{count}.npy", stored[rng.integers(len(stored), size=count)] * noise)
    edges = np.argwhere(np.triu(rng.random((size, size)) < 10 / size, 1)) + 1
    lines = [f"{size} {len(edges)}", *(f"{i} {j} 1" for i, j in edges)]
    (folder / "graph.txt").write_text("\n".join(lines))


def _column(size: int) -> dict[tuple[str, str], str]:
    config = CoreConfig(neurons=size, weight_bits=2, replicas=16, weight_load="triangle")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        _write_inputs(folder, config)
        cells = {(job, ""): _cell(folder, *forms) for job, forms in ON_THE_HOST.items()}
        ports = {"model": "", "rtl": ""}
        Device(config, "rtl").close()  # compiles it
        if size <= LARGEST_ON_A_BOARD:
            ports["board"] = stack.enter_context(Design.of("ulx3s-85f", config).emulator()).port
        for job, (arguments, call) in ON_A_CORE.items():
            for backend, port in ports.items():
                options = f" --config core.toml --backend {backend}" + f" --port {port}" * bool(
                    port
                )
                device = f"device({backend!r}, {port!r})"
                cells[job, backend] = _cell(
                    folder, arguments + options, call.replace("DEVICE", device)
                )
        return cells


def verbs(data: Path) -> str:
    columns = [_column(size) for size in SIZES]
    rows = [[*key, *(cells.get(key, "fits no board") for cells in columns)] for key in columns[0]]
    table = tabulate(rows, ["Job", "Backend", *(f"N = {size:,}" for size in SIZES)], "github")
    with TemporaryDirectory() as scratch:
        rows = [
            [f"`{command}`", f"{_command(Path(scratch), command)[0]:.2f} s"]
            for command in ("--help", "boards", "doctor")
        ]
    return f"{table}\n\n{tabulate(rows, ['Command', 'Takes'], 'github')}"
