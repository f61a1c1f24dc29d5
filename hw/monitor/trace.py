"""Records replica 0's energy: at the start and after each flip, or as each sweep begins."""

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga import protocol
from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.hw.datapath.operation import Stages
from hopfield_fpga.hw.host.ports import decoded_signature, record_signature, settings_signature
from hopfield_fpga.hw.lib.logic import Table, named, register
from hopfield_fpga.protocol import Opcode


class Trace(wiring.Component):
    """Empties as a run starts, skips TRACE_SKIP events after each entry, and stops when full.

    Members:
        decoded, settings: from the decoder.
        at, new_energy: the operation, and its replica's energy at stage `energy`.
        length: the number of entries.
        index, entry: the entry to read, and its values.

    Latency: a read takes one cycle, or two in a deep pipeline. Throughput: an entry a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "decoded": In(decoded_signature(config)),
                "settings": In(settings_signature(config, "mode", "trace_skip")),
                "at": In(Stages(config, "change", "energy")),
                "new_energy": In(signed(config.energy_bits)),
                "length": Out(range(config.trace_depth + 1)),
                "index": In(range(config.trace_depth)),
                "entry": Out(record_signature(protocol.trace_record(config))),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, settings, op = Module(), self._config, self.settings, self.at.change
        event = Mux(settings.mode.trace_sweeps, op.first, op.start | op.flip & ~op.cue)
        due = register(m, event & (op.replica == 0), "due", reset=True)

        waiting = Signal(len(settings.trace_skip))
        recording = due & (waiting == 0) & (self.length != config.trace_depth)
        recording = named(m, recording, "recording")
        with m.If(self.decoded.starts.one_of(Opcode.RUN)):
            m.d.sync += [self.length.eq(0), waiting.eq(0)]
        with m.Elif(recording):
            m.d.sync += [self.length.eq(self.length + 1), waiting.eq(settings.trace_skip)]
        with m.Elif(due):
            m.d.sync += waiting.eq(waiting - 1)

        entry = Cat(self.entry.neuron, self.entry.energy)
        table = Table(m, "entries", len(entry), config.trace_depth)
        table.write(self.length, Cat(self.at.energy.neuron, self.new_energy), recording)
        m.d.comb += entry.eq(register(m, table.read(self.index), "word", config.deep))
        return m
