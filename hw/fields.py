"""One window of neurons: their fields, their states, and which of them may flip."""

from typing import Any

from amaranth import Cat, Const, Elaboratable, Module, Mux, Signal, signed

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.network import Quantised
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.decoder import Decoder
from hopfield_fpga.hw.lib.logic import (
    Table,
    fanout_copy,
    gated,
    lanes_from,
    lanes_to,
    named,
    one_hot,
    register,
)
from hopfield_fpga.hw.loader import Loader
from hopfield_fpga.hw.pipeline import Pipeline, plane_depth
from hopfield_fpga.hw.weight_ram import STRIP_LANES
from hopfield_fpga.protocol import Opcode, Register, Update


class Fields(Elaboratable):
    """Adds bias and external input to the window's sums. Every output is at stage `field`.

    Biases join here, not in the accumulators, so that only one window's adders are that wide.
    """

    def __init__(
        self,
        config: CoreConfig,
        pipeline: Pipeline,
        decoder: Decoder,
        loader: Loader,
        network: Quantised | None,
    ) -> None:
        self._config, self._pipeline, self._timing = config, pipeline, Timing(config)
        self._decoder, self._loader, self._network = decoder, loader, network
        lanes = config.window
        self.sums = [
            Signal(signed(config.sum_bits), name="sum", reset_less=True) for _ in range(lanes)
        ]  # in
        self.end = Signal(range(config.neurons))  # in: the last neuron that is in range
        # Each field, inverted where the state is +1. Adding the state bit gives -s h.
        self.pulls = [
            Signal(signed(config.field_bits), name="pull", reset_less=True) for _ in range(lanes)
        ]
        self.states = Signal(lanes, reset_less=True)  # after the operation's own flip
        self.flipped = Signal(lanes, reset_less=True)
        self.cues = Signal(lanes)
        self.clamped = Signal(lanes) if config.inputs else Const(0, lanes)
        self.in_range = Signal(lanes, reset_less=True)

    def elaborate(self, platform: Any) -> Module:
        m, config, timing, decoder = Module(), self._config, self._timing, self._decoder
        self._platform = platform
        cue_stage = timing.gathered - 2 if config.inputs else timing.field
        cues = self._plane(m, "cue_plane", cue_stage, Opcode.CUE, Opcode.RANDOM_CUE)
        m.d.comb += self.cues.eq(register(m, cues, "cues", timing.field - cue_stage))
        if config.inputs:
            clamps = self._plane(m, "clamp_plane", timing.field, Opcode.CLAMP)
            m.d.comb += self.clamped.eq(gated(decoder.mode.clamp, clamps))
            known = self._plane(m, "known_plane", cue_stage, Opcode.KNOWN)
            gain = decoder.registers[Register.INPUT_GAIN]
            loss = register(m, -gain, "negative_gain")
            offsets = []
            for lane, bias in enumerate(self._biases(m, cue_stage + 1)):
                external = register(m, gated(known[lane], Mux(cues[lane], gain, loss)), "external")
                offsets.append(register(m, bias + external, "offset"))
        else:
            offsets = self._biases(m, timing.gathered)
        states = self._keep_states(m)
        for pull, total, offset, state in zip(self.pulls, self.sums, offsets, states, strict=True):
            m.d.sync += pull.eq(total + offset ^ Cat(state).as_signed())
        self._mark_range(m)
        return m

    def _plane(self, m: Module, name: str, stage: int, *opcodes: Opcode) -> Any:
        """The word at `stage`. Block RAM is slow to answer, so a deep pipeline registers it."""
        loader, deep = self._loader, int(self._config.deep)
        table = Table(m, name, self._config.window, plane_depth(self._config))
        enable = loader.plane_enable & self._decoder.holds(*opcodes)
        table.prefer_block_ram(self._platform)
        table.write(loader.plane_address, loader.plane_data, enable)
        return register(m, table.read(self._pipeline[stage - 1 - deep].address), "word", deep)

    def _biases(self, m: Module, stage: int) -> list[Any]:
        """One address would reach too many LUT RAMs for a fast clock, so each strip has its own."""
        config, loader, window = self._config, self._loader, self._config.window
        bits, shift, windows = config.bias_bits, index_bits(window), config.window_count
        lanes = min(window, STRIP_LANES) if config.deep else window
        baked = self._network.biases.tolist() if self._network else []
        enables = gated(loader.stores(Opcode.BIASES), one_hot(loader.neuron[:shift], window))
        enables = register(m, enables, "bias_enables", int(config.deep))

        def near(value: Any, name: str) -> Any:
            return fanout_copy(m, value, name, lanes < window) if config.deep else value

        biases = []
        for first in range(0, window, lanes):
            init = [
                sum(bias % 2**bits << bits * lane for lane, bias in enumerate(baked[n : n + lanes]))
                for n in range(first, len(baked), window)
            ]
            table = Table(m, f"biases{first}", lanes * bits, 2 ** index_bits(windows), init)
            table.prefer_block_ram(self._platform).write(
                near(loader.neuron[shift:], "bias_window"),
                near(loader.word[:bits], "bias").replicate(lanes),
                enables[first : first + lanes],
            )
            address = near(self._pipeline[stage - 1 - 2 * config.deep].window, "window")
            word = register(m, table.read(address), "word", int(config.deep))
            biases += [word.word_select(lane, bits).as_signed() for lane in range(lanes)]
        return biases

    def _keep_states(self, m: Module) -> Any:
        """Gives them at stage `window`. Flips outpace the memory, so the last word is passed on."""
        config, stage = self._config, self._timing.gathered
        states = Signal(config.window, name="latest", reset_less=True)
        reading, changing, writing = (self._pipeline[stage - n] for n in (2, 1, 0))
        table = Table(m, "state_plane", config.window, plane_depth(config))
        table.prefer_block_ram(self._platform)
        held = Signal(len(reading.address), reset_less=True)
        with m.If(reading.valid):
            m.d.sync += held.eq(reading.address)
        same = register(m, held == reading.address, "same")
        flipped = register(m, gated(reading.flip, one_hot(reading.lane, config.window)), "flipping")
        word = named(m, Mux(same, states, table.read(reading.address)), "before")
        with m.If(changing.valid):
            m.d.sync += states.eq(Mux(changing.up, word | flipped, word & ~flipped))
        m.d.sync += [self.states.eq(states), self.flipped.eq(register(m, flipped, "flipping"))]
        table.write(writing.address, states, writing.flip)
        return states

    def _mark_range(self, m: Module) -> None:
        """From the operation's neuron (after it, if it flips) to `end`, or that neuron alone."""
        config, op = self._config, self._pipeline[self._timing.field - 1]
        lanes, shift = config.window, index_bits(config.window)
        onward = named(m, lanes_from(op.lane, lanes), "onward")
        after = Cat(Const(0), onward[:-1])
        low = Mux(op.flip, after, onward)
        if config.random_order:
            low = low & ~gated(op.scan & self._decoder.runs(Update.RANDOM), after)
        last_lanes = register(m, lanes_to(self.end[:shift], lanes), "last_lanes")
        early = self._pipeline[self._timing.field - 2]
        inside = register(m, early.window < self.end[shift:], "inside")
        edge = register(m, early.window == self.end[shift:], "edge")
        m.d.sync += self.in_range.eq(low & (inside.replicate(lanes) | gated(edge, last_lanes)))
