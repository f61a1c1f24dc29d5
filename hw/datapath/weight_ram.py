"""The weights, in tiles one host word wide, which together give one beat of a row each cycle."""

import numpy as np
from amaranth import Const, Module, Mux, Value, signed
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.vendor import SiliconBluePlatform

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.network import Quantised
from hopfield_fpga.hw.datapath.floorplan import TILES_PER_COPY, neighbourhood, tile_widths
from hopfield_fpga.hw.datapath.operation import BeatStages, Stages
from hopfield_fpga.hw.host.ports import weight_write_signature
from hopfield_fpga.hw.lib.ice40 import spram
from hopfield_fpga.hw.lib.logic import (
    Table,
    fanout_copy,
    join,
    named,
    output_register,
    register,
    split,
)


class WeightRam(wiring.Component):
    """One read port and one write port. `network` is held from power-up.

    With `two_flips` the write port also reads, whenever it has nothing to write.

    Members:
        beats, at: the operations whose row, and whose diagonal weight, are read.
        loaded: the host's writes, a word at a time.
        learned: the writes of on-chip learning, a window at a time.
        tiles: one beat of the row, at stage `row`.
        pair_tiles: the operation's second row, in a core with `two_flips`.
        diagonal: the weight of the operation's neuron to itself, at stage `picking`.

    Latency: a read takes one cycle, or three in a deep pipeline.
    Throughput: a read and a write a cycle. SPRAM does only one of the two.
    """

    def __init__(self, config: CoreConfig, network: Quantised | None = None) -> None:
        self._config, self._network = config, network
        tile_bits, tiles = config.tile_lanes * config.weight_bits, len(tile_widths(config))
        # Learning writes a window at once, which can be several host words.
        self._words_wide = config.window // config.tile_lanes if config.learning else 1
        super().__init__(
            {
                "beats": In(BeatStages(config, *["offered"] * config.two_flips, "issue")),
                "at": In(Stages(config, "diagonal_read")),
                "loaded": In(weight_write_signature(config, config.tile_lanes)),
                "learned": In(weight_write_signature(config, config.window)),
                "tiles": Out(tile_bits).array(tiles),
                **({"pair_tiles": Out(tile_bits).array(tiles)} if config.two_flips else {}),
                "diagonal": Out(signed(config.weight_bits)),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, issue = Module(), self._config, self.beats.issue
        deep, count, lanes = int(config.deep), len(self.tiles), config.tile_lanes
        write, wide = self._merge_writes(m) if config.learning else (self.loaded, Const(0))
        shift = index_bits(self._words_wide)

        beat, tile = split(write.word, count) if config.folded else (Const(0, 0), write.word)
        tile = named(m, tile, "write_tile")
        buses = [
            named(m, join(issue.row, issue.beat, config.beats), "read_address"),
            named(m, join(write.row, beat, config.beats), "write_address"),
            write.data,
        ]
        if config.two_flips:  # a cycle later, which also gives the enables time to cross the chip
            shared = Mux(write.enable, write.row, self.beats.offered.pair_row)
            buses[1:] = register(m, shared, "shared_address"), register(m, write.data, "write_data")
        copies = {}
        for index, width in enumerate(tile_widths(config)):
            near = neighbourhood(config, index * lanes, TILES_PER_COPY * lanes, lanes)
            if near not in copies:
                copies[near] = [
                    fanout_copy(m, bus, bus.name, count > TILES_PER_COPY) if deep else bus
                    for bus in buses
                ]
            read_address, write_address, data = copies[near]
            chosen = tile == index
            if self._words_wide > 1:
                chosen = Mux(wide, tile[shift:] == index >> shift, chosen)
            stages = deep + config.two_flips
            enable = register(m, write.enable & chosen, f"write_enable{index}", stages)
            word = data.word_select(index % self._words_wide, lanes * config.weight_bits)
            word = word[: width * config.weight_bits]
            if config.weight_memory == "spram" and isinstance(platform, SiliconBluePlatform):
                row = spram(m, Mux(enable, write_address, read_address), word, enable)
            else:
                depth = config.neurons * config.beats
                table = Table(m, f"tile{index}", len(word), depth, self._baked(index))
                table.write(write_address, word, enable)
                row = table.read(read_address)
                if config.two_flips:
                    pair_row = register(m, table.read(write_address), f"pair_row{index}")
                    m.d.comb += self.pair_tiles[index].eq(pair_row)
            m.d.comb += self.tiles[index].eq(register(m, row, f"row{index}", deep))
        if config.self_feedback:
            self._keep_diagonal(m, write, wide)
        return m

    def _merge_writes(self, m: Module) -> tuple[wiring.PureInterface, Value]:
        """The write of either source, and whether all its words count. A host word is repeated."""
        loaded, learned, wide = self.loaded, self.learned, self.learned.enable
        merged = weight_write_signature(self._config, self._config.window).create(path=("write",))
        repeated = loaded.data.replicate(self._words_wide)
        m.d.sync += [
            merged.enable.eq(loaded.enable | learned.enable),
            output_register(m, merged.row).eq(Mux(wide, learned.row, loaded.row)),
            output_register(m, merged.word).eq(Mux(wide, learned.word, loaded.word)),
            output_register(m, merged.data).eq(Mux(wide, learned.data, repeated)),
        ]
        return merged, register(m, wide, "wide")

    def _keep_diagonal(self, m: Module, write: wiring.PureInterface, wide: Value) -> None:
        """The energy needs one entry of each row, which is cheaper to copy than to select."""
        config, bits = self._config, self._config.weight_bits
        init = self._network.weights.diagonal().tolist() if self._network else []
        table = Table(m, "diagonal_ram", signed(bits), 2 ** index_bits(config.neurons), init)
        own_word = write.row[index_bits(config.tile_lanes) :]
        holds_own = write.word == own_word
        if shift := index_bits(self._words_wide):
            holds_own = Mux(wide, write.word[shift:] == own_word[shift:], holds_own)
        lane = write.row[: index_bits(len(write.data) // bits)]
        table.write(
            register(m, write.row, "own_row"),
            register(m, write.data.word_select(lane, bits), "own_weight"),
            register(m, write.enable & holds_own, "own_enable"),
        )
        own = table.read(self.at.diagonal_read.neuron)
        m.d.comb += self.diagonal.eq(register(m, own, "own", config.deep))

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
