"""Writes the folder."""

import hashlib
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.network import Network, quantise
from hopfield_fpga.export.block import MARK, TESTBENCH, VERILOG, Block
from hopfield_fpga.export.rendering import render
from hopfield_fpga.export.vectors import record
from hopfield_fpga.export.verilog import block_verilog, top_ports
from hopfield_fpga.memory.recalling import core_settings
from hopfield_fpga.memory.store import Memory
from hopfield_fpga.memory.training import fitted
from hopfield_fpga.support.errors import InputError
from hopfield_fpga.support.files import replacing
from hopfield_fpga.support.progress import log

COMPANIONS = (TESTBENCH, "hopfield.h", "hopfield_example.c", "hopfield.core", "hopfield.md")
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
    _check_room(folder, paths, name)
    log.info("Core: %s", config)

    baked = quantise(fitted(memory, config).network, config) if memory else None
    if baked:
        digest = hashlib.sha256(baked.weights.tobytes() + baked.biases.tobytes()).hexdigest()
        block = replace(block, baked_neurons=baked.neurons, baked_digest=digest[:16])
    texts = [block_verilog(block, baked)]
    script, example = record(config, baked, memory.patterns if memory else None)
    values = {"script": script, "example": example, "network": baked, "ports": top_ports(block)}
    texts += [render(f, block, version=version("hopfield-fpga"), **values) for f in COMPANIONS]

    with ExitStack() as drafts:  # no file is replaced until all of them are on the disk
        for path, text in zip(paths, texts, strict=True):
            drafts.enter_context(replacing(path)).write_bytes(text.encode())
    return paths


def fitting_core(memory: Memory, **overrides: int) -> CoreConfig:
    return CoreConfig.from_settings(core_settings(memory, cues=1), **overrides)


def _check_room(folder: Path, paths: list[Path], name: str) -> None:
    """Only the files of an earlier core of the same name may be replaced."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, not a folder")
    for path in filter(Path.exists, paths):
        opening = ""
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                opening = file.read(OPENING_BYTES)
        if MARK not in opening:
            raise InputError(f"{path}: this was not written by `generate`, so it is left alone")
        if path.name == VERILOG and (other := Block.name_in(opening)) != name:
            raise InputError(f"{path}: this is the core {other!r}; give {name!r} its own folder")
