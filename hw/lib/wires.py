"""Connections that `wiring.connect` does not make."""

from amaranth import Module, Value
from amaranth.lib import wiring


def wire(m: Module, source: Value | list[Value], *sinks: Value | list[Value]) -> None:
    """Drives plain ports from one, or arrays of ports from an array."""
    for sink in sinks:
        if isinstance(sink, list):
            m.d.comb += [end.eq(start) for start, end in zip(source, sink, strict=True)]
        else:
            m.d.comb += sink.eq(source)


def connect_subset(m: Module, source: wiring.PureInterface, sink: wiring.PureInterface) -> None:
    """Drives each member of `sink` from the member of that name in `source`, which has more."""
    for name in sink.signature.members:
        wire(m, getattr(source, name), getattr(sink, name))
