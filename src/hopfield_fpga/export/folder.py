"""Writes the folder."""

import hashlib
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.network import Network, quantise
from hopfield_fpga.export.block import TESTBENCH, VERILOG, Block
from hopfield_fpga.export.rendering import render
from hopfield_fpga.export.vectors import record
from hopfield_fpga.export.verilog import block_verilog, top_ports
from hopfield_fpga.memory.recalling import core_settings
from hopfield_fpga.memory.store import Memory
from hopfield_fpga.memory.training import fitted
from hopfield_fpga.support.outputs import Kind, refuse_unless_forced
from hopfield_fpga.support.progress import log

COMPANIONS = (TESTBENCH, "hopfield.h", "hopfield_example.c", "hopfield.core", "hopfield.md")
EXPORT = Kind("core")
OPENING_BYTES = 4096  # hold the mark and the settings


def generate(
    folder: str | Path,
    config: CoreConfig | None = None,
    *,
    name: str = "hopfield",
    bus: str = "stream",
    network: Memory | Network | None = None,
) -> list[Path]:
    """Writes hopfield.v and its companions, and returns their paths.

    `network` is baked in. With no `config` the core is made to fit it, or is the default preset.
    """
    memory = Memory.of(network) if isinstance(network, Network) else network
    if config is None:
        config = fitting_core(memory) if memory else CoreConfig.preset("default")
    block, folder = Block(config, name, bus), Path(folder)
    paths = [folder / file for file in (VERILOG, *COMPANIONS)]
    _check_room(paths, name)
    log.info("Core: %s", config)

    baked = quantise(fitted(memory, config).network, config) if memory else None
    if baked:
        digest = hashlib.sha256(baked.weights.tobytes() + baked.biases.tobytes()).hexdigest()
        block = replace(block, baked_neurons=baked.neurons, baked_digest=digest[:16])
    texts = [block_verilog(block, baked)]
    script, example = record(config, baked, memory.patterns if memory else None)
    values = {"script": script, "example": example, "network": baked, "ports": top_ports(block)}
    texts += [render(f, block, version=version("hopfield-fpga"), **values) for f in COMPANIONS]

    EXPORT.write_all({path: text.encode() for path, text in zip(paths, texts, strict=True)})
    return paths


def fitting_core(memory: Memory, **overrides: int) -> CoreConfig:
    return CoreConfig.from_settings(core_settings(memory, cues=1), **overrides)


def _check_room(paths: list[Path], name: str) -> None:
    """A core of another name is not an earlier version of this one."""
    for path in paths:
        EXPORT.check(path)
    if (verilog := paths[0]).exists():
        with verilog.open(encoding="utf-8", errors="replace") as file:
            other = Block.name_in(file.read(OPENING_BYTES))
        if other and other != name:
            refuse_unless_forced(verilog, f"this is the core {other!r}, not {name!r}")
