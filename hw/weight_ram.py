"""The weights, in tiles one host word wide, which together give one beat of a row each cycle."""

from typing import Any

import numpy as np
from amaranth import Cat, ClockSignal, Const, Elaboratable, Instance, Module, Mux, Signal, signed
from amaranth.vendor import SiliconBluePlatform

from hopfield_fpga.core.config import CoreConfig, ceil_div, index_bits
from hopfield_fpga.core.network import Quantised
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.lib.logic import Table, fanout_copy, join, named, register, split
from hopfield_fpga.hw.pipeline import Pipeline

TILES_PER_COPY = 8  # of the address and write data
STRIP_LANES = 8  # of each window, that lie in one strip of the chip
SPRAM_BITS = 16


class WeightWrite:
    """`lanes` weights of one row, from host word `word` on."""

    def __init__(self, config: CoreConfig, lanes: int, name: str) -> None:
        words = ceil_div(config.neurons, config.tile_lanes)
        self.enable = Signal(name=f"{name}_enable")
        self.row = Signal(range(config.neurons), name=f"{name}_row", reset_less=True)
        self.word = Signal(range(words), name=f"{name}_word", reset_less=True)
        self.data = Signal(lanes * config.weight_bits, name=f"{name}_data", reset_less=True)


def tile_widths(config: CoreConfig) -> list[int]:
    starts = range(0, config.lanes, config.tile_lanes)
    return [min(config.tile_lanes, config.lanes - start) for start in starts]


def neighbourhood(config: CoreConfig, lane: int, size: int, unit: int = 1) -> tuple[int, int]:
    """Names a set of `size` lanes, in whole `unit`s, that can lie together and share a bus.

    Lanes a whole window apart are gathered together, so a set runs down one part of the window.
    Sets that ran across it would tie every part of the chip to every other.
    """
    width = min(config.window, max(STRIP_LANES, unit))
    window, place = divmod(lane, config.window)
    return place // width, (window * width + place % width) // size


class WeightRam(Elaboratable):
    """`tiles` holds the row at stage `row`, and `own` its diagonal entry just before `picked`."""

    def __init__(
        self,
        config: CoreConfig,
        pipeline: Pipeline,
        loaded: WeightWrite,
        learned: WeightWrite | None,
        network: Quantised | None,
    ) -> None:
        self._config, self._pipeline, self._network = config, pipeline, network
        self._loaded, self._learned = loaded, learned
        bits = config.weight_bits
        self.tiles = [Signal(lanes * bits, name="tile") for lanes in tile_widths(config)]
        self.own = Signal(signed(bits)) if config.self_feedback else Const(0)

    def elaborate(self, platform: Any) -> Module:
        m, config = Module(), self._config
        deep, count, bits = int(config.deep), len(self.tiles), config.weight_bits
        write, wide = self._merge_writes(m)
        words_wide = len(write.data) // (config.tile_lanes * bits)
        shift = index_bits(words_wide)

        beat, tile = split(write.word, count) if config.folded else (Const(0, 0), write.word)
        tile = named(m, tile, "write_tile")
        issue = self._pipeline.beats[Timing(config).issue]
        buses = [
            named(m, join(issue.op.row, issue.number, config.beats), "read_address"),
            named(m, join(write.row, beat, config.beats), "write_address"),
            write.data,
        ]
        copies, lanes = {}, config.tile_lanes
        for index, output in enumerate(self.tiles):
            near = neighbourhood(config, index * lanes, TILES_PER_COPY * lanes, lanes)
            if near not in copies:
                copies[near] = [
                    fanout_copy(m, bus, bus.name, count > TILES_PER_COPY) if deep else bus
                    for bus in buses
                ]
            read_address, write_address, data = copies[near]
            chosen = tile == index
            if words_wide > 1:
                chosen = Mux(wide, tile[shift:] == index >> shift, chosen)
            enable = register(m, write.enable & chosen, "write_enable", deep)
            word = data.word_select(index % words_wide, config.tile_lanes * bits)[: len(output)]
            if config.weight_memory == "spram" and isinstance(platform, SiliconBluePlatform):
                row = _spram(m, Mux(enable, write_address, read_address), word, enable)
            else:
                depth = config.neurons * config.beats
                table = Table(m, f"tile{index}", len(output), depth, self._baked(index))
                table.write(write_address, word, enable)
                row = table.read(read_address)
            m.d.comb += output.eq(register(m, row, "row", deep))
        if config.self_feedback:
            self._keep_diagonal(m, write, wide)
        return m

    def _merge_writes(self, m: Module) -> tuple[WeightWrite, Any]:
        """The learner writes a window at once. A host word is repeated across that width."""
        loaded, learned = self._loaded, self._learned
        if learned is None:
            return loaded, Const(0)
        merged = WeightWrite(self._config, self._config.window, "write")
        repeated = loaded.data.replicate(len(learned.data) // len(loaded.data))
        m.d.sync += [
            merged.enable.eq(loaded.enable | learned.enable),
            merged.row.eq(Mux(learned.enable, learned.row, loaded.row)),
            merged.word.eq(Mux(learned.enable, learned.word, loaded.word)),
            merged.data.eq(Mux(learned.enable, learned.data, repeated)),
        ]
        return merged, register(m, learned.enable, "wide")

    def _keep_diagonal(self, m: Module, write: WeightWrite, wide: Any) -> None:
        """The energy needs one entry of each row, which is cheaper to copy than to select."""
        config, timing = self._config, Timing(self._config)
        bits, network = config.weight_bits, self._network
        init = network.weights.diagonal().tolist() if network else []
        table = Table(m, "diagonal", signed(bits), 2 ** index_bits(config.neurons), init)
        own_word = write.row[index_bits(config.tile_lanes) :]
        holds_own = write.word == own_word
        if shift := index_bits(len(write.data) // (config.tile_lanes * bits)):
            holds_own = Mux(wide, write.word[shift:] == own_word[shift:], holds_own)
        lane = write.row[: index_bits(len(write.data) // bits)]
        table.write(
            register(m, write.row, "own_row"),
            register(m, write.data.word_select(lane, bits), "own_weight"),
            register(m, write.enable & holds_own, "own_enable"),
        )
        op = self._pipeline[timing.picked - 2 - config.deep]
        m.d.comb += self.own.eq(register(m, table.read(op.neuron), "own", config.deep))

    def _baked(self, tile: int) -> list[int]:
        config, network = self._config, self._network
        if network is None:
            return []
        bits, size = config.weight_bits, network.neurons
        weights = np.zeros((config.neurons, config.beats * config.lanes), np.int64)
        weights[:size, :size] = network.weights
        codes = weights > 0 if bits == 1 else weights & 2**bits - 1
        lanes = codes.reshape(-1, config.lanes)[:, tile * config.tile_lanes :]
        lanes = lanes[:, : config.tile_lanes]
        return (lanes << bits * np.arange(lanes.shape[1])).sum(axis=1).tolist()


def _spram(m: Module, address: Any, data: Any, enable: Any) -> Any:
    """The UP5K's single-port RAM, which synthesis does not infer from an initialised memory."""
    outputs = []
    for start in range(0, len(data), SPRAM_BITS):
        outputs.append(Signal(SPRAM_BITS))
        m.submodules += Instance(
            "SB_SPRAM256KA",
            i_ADDRESS=Cat(address, Const(0, 14))[:14],
            i_DATAIN=Cat(data[start:], Const(0, SPRAM_BITS))[:SPRAM_BITS],
            i_MASKWREN=Const(0b1111, 4),
            i_WREN=enable,
            i_CHIPSELECT=1,
            i_CLOCK=ClockSignal(),
            i_STANDBY=0,
            i_SLEEP=0,
            i_POWEROFF=1,  # active low
            o_DATAOUT=outputs[-1],
        )
    return Cat(outputs)[: len(data)]
