"""The board's half of the conversation: which frames to act on, and when and what to answer."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.build import Platform
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.hw.link.signatures import CONTROL

QUIET_CYCLES = 3  # work passes from feeder to core to collector, so one quiet cycle proves nothing


class Responder(wiring.Component):
    """Acts once on each intact frame, and repeats its answer when the frame is repeated.

    Members:
        intact, control: a frame has arrived with a good CRC, and this is its control byte.
        play: pulses to give the frame's payload to the core.
        clear: drops the replies, which the host has now acknowledged.
        restart: pulses to ask for a reset of the core. `resetting` is high while that lasts.
        feeding: the core has yet to take some of the payload.
        replying: the core is still working, or has a reply word to give.
        replies_full: the reply buffer can take no more.
        send, sending: ask the framer to send the answer, and hear that it does.
        answer: the answer's control byte. If `carrying`, the replies are its payload.
        connected: a host has sent a reset. Until then the board is silent, so that a host
            notices when it has lost power.
        idle: no answer is owed, and no work is under way.

    Latency: `send` rises a cycle after a repeated frame, and four after a new one's work ends.
    Throughput: one frame at a time.
    """

    def __init__(self) -> None:
        super().__init__(
            {
                "intact": In(1),
                "control": In(CONTROL),
                "play": Out(1),
                "clear": Out(1),
                "restart": Out(1),
                "resetting": In(1),
                "feeding": In(1),
                "replying": In(1),
                "replies_full": In(1),
                "send": Out(1),
                "sending": In(1),
                "answer": Out(CONTROL),
                "carrying": Out(1),
                "connected": Out(1),
                "idle": Out(1),
            }
        )

    def elaborate(self, platform: Platform | None) -> Module:
        m, control, answer = Module(), self.control, self.answer
        owed = answer.busy  # the frame in hand has not had its proper answer
        last = Signal(reset_less=True)  # that frame's LAST flag

        new = Signal(reset_less=True)
        m.d.sync += new.eq(control.reset | (control.sequence != answer.sequence))
        heard = self.intact & ~self.resetting & (self.connected | control.reset)
        accept = heard & new
        # After a FULL answer the host sends an empty frame, and the feeder goes on with the old.
        m.d.comb += self.play.eq(accept & ~answer.full)
        m.d.comb += self.clear.eq(accept & self.carrying | self.resetting)
        m.d.sync += self.restart.eq(accept & control.reset)

        working = self.feeding | self.resetting | last & self.replying
        quiet = Signal(QUIET_CYCLES, reset_less=True)
        m.d.sync += quiet.eq(Mux(working | ~owed, 0, Cat(1, quiet)))
        filled = self.replies_full & ~answer.reset
        m.d.comb += self.idle.eq(~(owed | self.send | working))

        with m.If(self.sending):
            m.d.sync += self.send.eq(0)
        with m.If(accept):
            m.d.sync += [
                answer.sequence.eq(control.sequence),
                answer.reset.eq(control.reset),
                answer.full.eq(0),
                owed.eq(1),
                last.eq(control.last),
                quiet.eq(0),
                self.carrying.eq(0),
                self.connected.eq(1),
            ]
        with m.Elif(heard):
            m.d.sync += self.send.eq(1)
        with m.Elif(owed & ~self.sending & (filled | quiet[-1])):
            m.d.sync += [
                answer.full.eq(filled),
                owed.eq(0),
                self.carrying.eq(filled | last),
                self.send.eq(1),
            ]
        return m
