"""Recall beside NumPy, the simulators' speed, and every verb at several sizes."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from tabulate import tabulate

from hopfield_fpga import CoreConfig, Device, train


def recall(data: Path, docs: Path, seconds: float) -> str:
    rng, rows, size = np.random.default_rng(0), [], 1024
    device = Device(CoreConfig.preset("ulx3s-85f"))
    for count in (100, 200):
        stored = rng.choice([-1, 1], (count, size))
        network = train(stored, weight_bits=2).network
        wanted = stored[rng.integers(count, size=2048)]
        cues = wanted * rng.permuted(
            np.tile(np.where(np.arange(size) < 102, -1, 1), (2048, 1)), axis=1
        )
        device.load(network)
        batch, lone = device.recall(cues), device.recall(cues[0], update="parallel")
        peer = min(_numpy_recall(network.weights, cues) for _ in range(3))
        rows.append(
            [
                count,
                f"{(batch.states == wanted).all(axis=1).mean():.1%}",
                f"{batch.cost.cycles / len(cues) / size:.3f} N",
                f"{lone.cost.cycles / size:.2f} N",
                *(
                    f"{1e3 * t:.1f}"
                    for t in (batch.cost.core_seconds, batch.cost.link_seconds, peer)
                ),
                f"{peer / batch.cost.core_seconds:.1f}x",
            ]
        )
    heads = ["Stored", "Exact", "Cycles a cue", "Lone cue, parallel", "Core, ms", "Link, ms"]
    return tabulate(rows, [*heads, "NumPy, ms", "Lead"], "github", disable_numparse=True)


def _numpy_recall(weights: np.ndarray, cues: np.ndarray) -> float:
    """Batched float32 parallel updates, dropping each cue as it settles."""
    weights, states = weights.astype(np.float32), cues.astype(np.float32)
    start = time.process_time()
    for _ in range(50):
        following = np.sign(states @ weights + states / 2)
        if not len(states := following[(following != states).any(axis=1)]):
            break
    return time.process_time() - start


def backends(data: Path, docs: Path, seconds: float) -> str:
    rows = []
    for preset in ("icebreaker", "ulx3s-12f", "ulx3s-85f"):
        config = CoreConfig.preset(preset)
        upper = np.triu(np.random.default_rng(0).integers(-1, 2, (config.neurons,) * 2), 1)
        hot, row = 0.5 * config.neurons**0.5, [f"`{preset}`", str(config)]
        for backend in ("model", "rtl"):
            with Device(config, backend) as device:
                device.load(upper + upper.T)
                device.anneal((hot,), sweeps=1)
                start = time.process_time()
                cycles = device.anneal((hot, hot / 5), sweeps=200_000 // config.neurons).cost.cycles
                row.append(f"{cycles / (time.process_time() - start) / 1e3:,.0f}k")
        rows.append(row)
    return tabulate(rows, ["Preset", "Core", "Model", "RTL"], "github", disable_numparse=True)


def _run(folder: Path, *arguments: object) -> str:
    """CPU time and peak memory of one command."""
    command = [sys.executable, "-m", "hopfield_fpga", *map(str, arguments)]
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return f"{usage.ru_utime + usage.ru_stime:.2f} s, {usage.ru_maxrss // 1024} MB"


def verbs(data: Path, docs: Path, seconds: float) -> str:
    rng, columns = np.random.default_rng(0), {}
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        for size in (16, 200, 2048):
            stored = rng.choice([-1, 1], (max(2, size // 10), size)).astype(np.int8)
            np.save(work / "stored.npy", stored)
            for count in (100, 1000):
                cues = stored[rng.integers(len(stored), size=count)]
                np.save(work / f"{count}.npy", cues)
            edges = np.argwhere(np.triu(rng.random((size, size)) < 10 / size, 1)) + 1
            lines = [f"{size} {len(edges)}", *(f"{i} {j} 1" for i, j in edges)]
            (work / "graph.txt").write_text("\n".join(lines))
            jobs = {
                "`train`, N/10 patterns": "train stored.npy -o net.npz",
                "`recall`, 100 cues": "recall net.npz 100.npy --noise 0.1",
                "`recall`, 1,000 cues": "recall net.npz 1000.npy --noise 0.1",
                "`solve maxcut`, 16 reads": "solve maxcut graph.txt --reads 16 --sweeps 500",
                "`solve maxcut`, 160 reads": "solve maxcut graph.txt --reads 160 --sweeps 500",
            }
            columns[f"N = {size:,}"] = [_run(work, *job.split()) for job in jobs.values()]
        table = tabulate({"On the model": jobs, **columns}, "keys", "github")
        generate = _run(work, "generate", "-o", "core", "--preset", "ulx3s-85f")
        return (
            f"{table}\n\n`generate --preset ulx3s-85f` takes {generate}, "
            f"and `hopfield --help` {_run(work, '--help')}."
        )
