"""Expands the byte code of docs/link.md, a pair of bits at a time."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.build import Platform
from amaranth.lib import wiring

from hopfield_fpga.core.config import WORD_BITS
from hopfield_fpga.hw.lib.counting import successor
from hopfield_fpga.hw.link.signatures import EXPANDER
from hopfield_fpga.link.sparse import PAIRS, RUN


class ByteExpander(wiring.Component):
    """Turns the byte code, or plain bytes, into words. A word may span frames.

    Members:
        octets: the bytes. `ready` also means that every word so far has been taken.
        coded: the bytes are in the code. Otherwise each is four pairs.
        words: what the bytes stand for.

    Latency: a word is offered in the cycle after its last pair has been shifted in.
    Throughput: a pair in each cycle, and two more cycles for each byte and one for each word.
    """

    def __init__(self) -> None:
        super().__init__(EXPANDER)

    def elaborate(self, platform: Platform | None) -> Module:
        m, valid = Module(), self.words.valid
        word = Signal(WORD_BITS, reset_less=True)
        pairs = Signal(range(PAIRS))  # in the word so far
        byte = Signal(8, reset_less=True)
        zeros, last_pair = byte[2:], byte[:2]  # in the code
        done = Signal(range(RUN), reset_less=True)  # pairs of this byte, counted one ahead
        final = Signal(reset_less=True)  # the next pair is the byte's last
        m.d.comb += self.words.payload.eq(word)
        with m.If(self.words.ready):
            m.d.sync += valid.eq(0)

        with m.FSM():
            with m.State("fetch"):
                m.d.comb += self.octets.ready.eq(~valid)
                m.d.sync += [byte.eq(self.octets.payload), done.eq(0)]
                with m.If(self.octets.valid & ~valid):
                    m.next = "measure"
            with m.State("measure"):
                m.d.sync += [final.eq(self.coded & (zeros == 0)), done.eq(done + 1)]
                m.next = "expand"
            with m.State("expand"), m.If(~valid):
                plain = byte.rotate_left(2).word_select(done[:2], 2)
                m.d.sync += [
                    word.eq(Cat(word[2:], Mux(self.coded, Mux(final, last_pair, 0), plain))),
                    pairs.eq(successor(pairs)),
                    valid.eq(pairs.all()),
                    done.eq(done + 1),
                    final.eq(Mux(self.coded, done == zeros, done[:2].all())),
                ]
                with m.If(final):
                    m.next = "fetch"
        return m
