"""The bit vectors that the host gives each replica: its cue, and two masks."""

from amaranth import Module, Value
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.datapath.operation import OperationView, Stages, vector_depth
from hopfield_fpga.hw.datapath.ports import external_signature
from hopfield_fpga.hw.host.ports import settings_signature, vector_write_signature
from hopfield_fpga.hw.lib.logic import Table, gated, one_hot, register


class BitVectors(wiring.Component):
    """Gives the operation's window of each vector. Without `inputs` there is only the cue.

    Members:
        settings: whether the run clamps neurons.
        at: the operation as its windows are read.
        new_cues, new_known, new_clamps: the loader's writes.
        external: the cue and the mask of where it is known, at stage `cue`.
        cues, clamped: the cue and the neurons that may not flip, at stage `field`.

    Latency: a read takes one cycle, two in a deep pipeline, and one more to `travel`.
    Throughput: a window a cycle.
    """

    def __init__(self, config: CoreConfig) -> None:
        self._config = config
        super().__init__(
            {
                "settings": In(settings_signature(config, "mode")),
                "at": In(Stages(config, "cue_read", "clamp_read")),
                "new_cues": In(vector_write_signature(config)),
                "new_known": In(vector_write_signature(config)),
                "new_clamps": In(vector_write_signature(config)),
                "external": Out(external_signature(config)),
                "cues": Out(config.window),
                "clamped": Out(config.window),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, config, timing = Module(), self._config, Timing(self._config)

        def stored(name: str, write: wiring.PureInterface, op: OperationView) -> Value:
            table = Table(m, f"{name}_ram", config.window, vector_depth(config))
            table.prefer_block_ram(platform)
            if config.window > config.vector_lanes:  # a write is half of a window
                enables = gated(write.enable, one_hot(write.address[0], 2))
                address, data, enables = (
                    register(m, value, f"{name}_write", timing.travel)
                    for value in (write.address[1:], write.data, enables)
                )
                table.write(address, data.replicate(2), enables)
            else:
                table.write(write.address, write.data, write.enable)
            return register(m, table.read(op.address), f"{name}_word", config.deep + timing.travel)

        cues = stored("cue", self.new_cues, self.at.cue_read)
        m.d.comb += self.cues.eq(register(m, cues, "late_cues", timing.field - timing.cue))
        if config.inputs:
            clamps = stored("clamp", self.new_clamps, self.at.clamp_read)
            m.d.comb += [
                self.clamped.eq(gated(self.settings.mode.clamp, clamps)),
                self.external.known.eq(stored("known", self.new_known, self.at.cue_read)),
                self.external.cues.eq(cues),
            ]
        return m
