"""Small circuits that several blocks use."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add, or_
from typing import Self

from amaranth import Array, Cat, Const, Module, Mux, Signal, Value
from amaranth.build import Platform
from amaranth.hdl import ShapeLike, ValueLike
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.vendor import SiliconBluePlatform

MULTIPLIER_BITS = 16


def register(
    m: Module, value: ValueLike, name: str = "stage", stages: int = 1, *, reset: bool = False
) -> Value:
    """`value`, `stages` cycles later. Data needs no reset, and a reset net would slow the clock."""
    value = Value.cast(value)
    for _ in range(stages):
        later = Signal(value.shape(), name=name, reset_less=not reset)
        m.d.sync += later.eq(value)
        value = later
    return value


def output_register(m: Module, port: Signal) -> Signal:
    """A register with no reset that drives `port`. A port that is itself a register has a reset."""
    held = Signal(port.shape(), name=f"{port.name}_reg", reset_less=True)
    m.d.comb += port.eq(held)
    return held


def pack(layout: data.Layout, /, **fields: ValueLike) -> Value:
    """A value of `layout` from its unsigned fields. Those that are left out are zero."""
    parts = {name: Const(0, field.width) for name, field in layout}
    for name, value in fields.items():
        parts[name] = Cat(Value.cast(value), parts[name])[: len(parts[name])]
    return Cat(parts.values())


def named(m: Module, value: ValueLike, name: str) -> Signal:
    """Amaranth writes an expression out again wherever it is used, unless it has a name."""
    signal = Signal(Value.cast(value).shape(), name=name)
    m.d.comb += signal.eq(value)
    return signal


def probe(m: Module, value: ValueLike, name: str) -> None:
    """A wire for the bench to watch, which stays in the Verilog though nothing there reads it."""
    m.d.comb += Signal(Value.cast(value).shape(), name=name, attrs={"probe": 1}).eq(value)


def fanout_copy(m: Module, value: ValueLike, name: str, keep: bool) -> Value:
    """A register that synthesis should not merge with its twins, so that it sits by its loads."""
    attrs = {"fanout_copy": 1} if keep else {}
    copy = Signal(Value.cast(value).shape(), name=name, reset_less=True, attrs=attrs)
    m.d.sync += copy.eq(value)
    return copy


def any_of(values: Iterable[Value]) -> Value:
    values = list(values)
    return reduce(or_, values) if values else Const(0)


def at_least(count: int, bits: Value) -> Value:
    if count == 1:
        return bits.any()
    if count >= len(bits):
        return bits.all() if count == len(bits) else Const(0)
    low, high = bits[: len(bits) // 2], bits[len(bits) // 2 :]
    shared = [at_least(n, low) & at_least(count - n, high) for n in range(1, count)]
    return any_of([at_least(count, low), at_least(count, high), *shared])


def one_hot(index: Value, width: int) -> Value:
    return (Const(1) << index)[:width] if width > 1 else Const(1)


def lanes_from(index: Value, width: int) -> Value:
    """A mask of bit `index` and those above it."""
    return (Const(-1, width).as_unsigned() << index)[:width]


def lanes_to(index: Value, width: int) -> Value:
    """A mask of bit `index` and those below it."""
    return ~(Const(-2, width).as_unsigned() << index)[:width]


def gated(enable: ValueLike, value: ValueLike) -> Value:
    return Mux(enable, value, 0)


def split(value: Value, divisor: int) -> tuple[Value, Value]:
    """Quotient and remainder by a constant: wires for a power of two, else a small table."""
    if divisor.bit_count() == 1:
        bits = divisor.bit_length() - 1
        return value[bits:], value[:bits]
    quotients, remainders = zip(*(divmod(n, divisor) for n in range(2 ** len(value))), strict=True)
    return Value.cast(Array(quotients)[value]), Value.cast(Array(remainders)[value])


def join(high: Value, low: Value, divisor: int) -> Value:
    """The inverse of `split`."""
    if divisor.bit_count() == 1:
        return Cat(low[: divisor.bit_length() - 1], high)
    return high * divisor + low


def first_set(
    m: Module, bits: Value, payload: Value | Sequence[Value], stages: int
) -> tuple[Value, Value, Value]:
    """Whether any bit is set, the lowest that is, and its payload, one or two cycles later."""
    nodes = [(bits[lane], Cat(), payload[lane]) for lane in range(len(bits))]
    for stage in reversed(range(stages)):
        while len(nodes) > (4 if stage else 1):
            nodes = [
                (
                    named(m, low[0] | high[0], "found"),
                    named(m, Cat(_either(low[0], low[1], high[1]), ~low[0]), "lane"),
                    named(m, Mux(low[0], low[2], high[2]), "payload"),
                )
                for low, high in zip(nodes[::2], nodes[1::2], strict=True)
            ]
        nodes = [
            (register(m, found, "found"), register(m, lane, "lane"), register(m, bit, "payload"))
            for found, lane, bit in nodes
        ]
    return nodes[0]


def _either(choice: Value, first: Value, second: Value) -> Value:
    return Mux(choice, first, second) if len(first) else first


def pick(m: Module, values: Sequence[Value], index: Value, stages: int) -> Value:
    """`values[index]`, one or two cycles later."""
    if stages > 1 and len(values) > 4:
        values = [
            pick(m, values[base : base + 4], index[:2], 1) for base in range(0, len(values), 4)
        ]
        index, stages = register(m, index[2:], "index"), 1
    return register(m, Array(values)[index] if len(values) > 1 else values[0], "picked", stages)


def add_with_carry(a: Value, b: Value, carry: Value) -> Value:
    """a + b + carry as one carry chain, with `b` taken as signed.

    Giving `carry` to both operands would do too, but can send nextpnr-ice40 round in circles.
    """
    first = Cat(Const(1), a)
    return ((first.as_signed() if a.shape().signed else first) + Cat(carry, b).as_signed())[1:]


def multiply(m: Module, narrow: Value, wide: Value, name: str) -> Value:
    """The product, two cycles later: each DSP block gets a cycle to itself, and then their sum."""
    starts = range(0, len(wide), MULTIPLIER_BITS)
    parts = [wide[start : start + MULTIPLIER_BITS] for start in starts]
    if wide.shape().signed:
        parts[-1] = parts[-1].as_signed()
    terms = [
        register(m, narrow * part, name).shift_left(start)
        for start, part in zip(starts, parts, strict=True)
    ]
    total = reduce(add, terms)[: len(narrow) + len(wide)]
    signed = narrow.shape().signed or wide.shape().signed
    return register(m, total.as_signed() if signed else total, name)


class Table:
    """A memory with one write port, which each reader gives a port of its own."""

    def __init__(
        self, m: Module, name: str, shape: ShapeLike, depth: int, init: Iterable[int] = ()
    ) -> None:
        self._m, self._name = m, name
        self._memory = m.submodules[name] = Memory(shape=shape, depth=depth, init=init)

    def prefer_block_ram(self, platform: Platform | None) -> Self:
        """An iCE40 has no LUT RAM, and Yosys would spend scarce logic cells on a small memory."""
        if isinstance(platform, SiliconBluePlatform) and self._memory.depth >= 16:
            self._memory.attrs["ram_style"] = "block"
        return self

    def write(self, address: Value, word: Value, enable: ValueLike = 1) -> None:
        """Each bit of `enable` covers an equal share of the word."""
        shares = len(Value.cast(enable))
        port = self._memory.write_port(granularity=len(word) // shares if shares > 1 else None)
        self._label(port, "write")
        self._m.d.comb += [port.addr.eq(address), port.data.eq(word), port.en.eq(enable)]

    def peek(self, address: Value) -> Value:
        """The word in this cycle: LUT RAM or registers."""
        port = self._memory.read_port(domain="comb")
        self._label(port, "read")
        self._m.d.comb += port.addr.eq(address)
        return port.data

    def read(self, address: Value, enable: ValueLike = 1, transparent: bool = False) -> Value:
        """The word in the next cycle: as block RAM gives it; if `transparent`, after any write."""
        port = self._memory.read_port(transparent_for=self._memory.write_ports * transparent)
        self._label(port, "read")
        self._m.d.comb += [port.addr.eq(address), port.en.eq(enable)]
        return port.data

    def _label(self, port: wiring.PureInterface, role: str) -> None:
        """Names the port's wires after the memory, for those who read the Verilog."""
        for (member,), _, value in port.signature.flatten(port):
            if isinstance(signal := Value.cast(value), Signal):
                signal.name = f"{self._name}_{role}_{member}"
