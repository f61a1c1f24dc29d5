"""The state of every neuron in every replica."""

from amaranth import Module, Mux, Signal, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.operation import OperationView, Stages, vector_depth
from hopfield_fpga.hw.datapath.ports import window_write_signature
from hopfield_fpga.hw.lib.logic import Table, gated, named, one_hot, register


class States(wiring.Component):
    """Reads the operation's window of states, applies its flip, and writes the window back.

    Flips come faster than the memory takes them, so the latest word is passed on to the next
    operation. An operation may therefore not come back to a window before its last flip has
    been written, if there has been another between.

    Members:
        at: the operation as its window is read, changed and written.
        new_states: the window after the flip, at stage `gathered`.
        flipped: the lane that flipped, if any, at the same stage.
        decided: the annealer's writes. It changes a whole window as soon as it has decided to.

    Latency: two cycles, or three with the annealer. Throughput: a flip a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "at": In(Stages(config, "state_read", "gathering", "gathered")),
                "new_states": Out(config.window),
                "flipped": Out(config.window),
                **({"decided": In(window_write_signature(config))} if config.annealer else {}),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, lanes, timing = Module(), self._config.window, Timing(self._config)
        wait = timing.gathering - timing.state_read
        reading, changing, writing = self.at.state_read, self.at.gathering, self.at.gathered
        table = Table(m, "state_ram", lanes, vector_depth(self._config)).prefer_block_ram(platform)
        latest = Signal(lanes, reset_less=True)
        latest_address = Signal(len(reading.address), reset_less=True)

        with m.If(self._uses_states(reading)):
            m.d.sync += latest_address.eq(reading.read_address)
        same = latest_address == reading.address
        if self._config.annealer:  # its own writes do not pass through `latest`
            same &= ~reading.anneal
        same = register(m, same, "same", wait)
        flipping = register(m, gated(reading.flip, one_hot(reading.lane, lanes)), "flipping", wait)
        stored = register(m, table.read(reading.read_address), "stored", wait - 1)
        before = named(m, Mux(same, latest, stored), "before")
        with m.If(self._uses_states(changing)):
            m.d.sync += latest.eq(Mux(changing.up, before | flipping, before & ~flipping))
        if self._config.annealer:
            decided = self.decided
            address = Mux(decided.enable, decided.address, writing.address)
            word = Mux(decided.enable, decided.data, latest)
            table.write(address, word, decided.enable | writing.flip)
        else:
            table.write(writing.address, latest, writing.flip)
        m.d.comb += self.new_states.eq(latest)
        m.d.comb += self.flipped.eq(register(m, flipping, "has_flipped"))
        return m

    def _uses_states(self, op: OperationView) -> Value:
        """A sequential start can be too early for a cue's last flips, so its word is not kept."""
        return op.valid & ~(op.start & op.sequential) if self._config.annealer else op.valid
