"""Recall beside NumPy, and the simulators' speed."""

import time
from pathlib import Path

import numpy as np
from tabulate import tabulate

from hopfield_fpga import CoreConfig, Device, train


def recall(data: Path, docs: Path, seconds: float) -> str:
    rng, rows, size = np.random.default_rng(0), [], 1024
    device = Device(CoreConfig.preset("ulx3s-85f"))
    for count in (100, 200, 300):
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
