"""The part of a field that does not depend on the state: the bias, and the external input."""

from amaranth import Module, Mux, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.network import Quantised
from hopfield_fpga.hw.datapath.floorplan import STRIP_LANES
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.datapath.ports import external_signature, offset_shape
from hopfield_fpga.hw.host.ports import neuron_write_signature, settings_signature
from hopfield_fpga.hw.lib.logic import Table, fanout_copy, gated, one_hot, register


class Offsets(wiring.Component):
    """Holds the biases, and adds the input gain with the sign of the cue, where that is known.

    The biases of `network` are held from power-up.

    Members:
        settings: the input gain.
        at: the operation whose biases are read.
        biases: the loader's writes.
        external: from the bit vectors.
        offsets: for the operation's window, at stage `gathered`.

    Latency: one cycle, or three in a deep pipeline, and one more with `inputs`.
    Throughput: a window a cycle.
    """

    def __init__(self, config: CoreConfig, network: Quantised | None = None) -> None:
        self._config, self._network = config, network
        super().__init__(
            {
                "settings": In(settings_signature(config, "input_gain")),
                "at": In(Stages(config, "bias_read")),
                "biases": In(neuron_write_signature(config)),
                "external": In(external_signature(config)),
                "offsets": Out(offset_shape(config)).array(config.window),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        offsets = self._read_biases(m, platform)
        if self._config.inputs:
            gain, known, cues = self.settings.input_gain, self.external.known, self.external.cues
            negative_gain = register(m, -gain, "negative_gain")
            for lane, bias in enumerate(offsets):
                external = gated(known[lane], Mux(cues[lane], gain, negative_gain))
                external = register(m, external, f"external{lane}")
                offsets[lane] = register(m, bias + external, f"offset{lane}")
        m.d.comb += [port.eq(offset) for port, offset in zip(self.offsets, offsets, strict=True)]
        return m

    def _read_biases(self, m: Module, platform: Platform | None) -> list[Value]:
        """One address would reach too many LUT RAMs for a fast clock, so each strip has its own."""
        config, write, window = self._config, self.biases, self._config.window
        bits, shift = config.bias_bits, index_bits(window)
        lanes = min(window, STRIP_LANES) if config.deep else window
        depth = 2 ** index_bits(config.window_count)
        enables = gated(write.enable, one_hot(write.neuron[:shift], window))
        enables = register(m, enables, "write_enables", config.deep)

        def near(value: Value, name: str) -> Value:
            return fanout_copy(m, value, name, lanes < window) if config.deep else value

        biases = []
        for first in range(0, window, lanes):
            table = Table(m, f"bias_ram{first}", lanes * bits, depth, self._baked(first, lanes))
            table.prefer_block_ram(platform).write(
                near(write.neuron[shift:], f"write_window{first}"),
                near(write.data[:bits], f"write_bias{first}").replicate(lanes),
                enables[first : first + lanes],
            )
            address = near(self.at.bias_read.window_index, f"read_window{first}")
            word = register(m, table.read(address), f"word{first}", config.deep)
            biases += [word.word_select(lane, bits).as_signed() for lane in range(lanes)]
        return biases

    def _baked(self, first: int, lanes: int) -> list[int]:
        """A word for each window, with the biases of `lanes` lanes from `first` on."""
        biases = self._network.biases.tolist() if self._network else []
        bits = self._config.bias_bits
        return [
            sum(bias % 2**bits << bits * lane for lane, bias in enumerate(biases[n : n + lanes]))
            for n in range(first, len(biases), self._config.window)
        ]
