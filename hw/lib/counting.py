"""Counters of a few bits."""

from amaranth import Cat, Value


def successor(count: Value) -> Value:
    """`count + 1`, wrapped. Plain logic saves the cells that begin and end a carry chain."""
    return Cat(bit ^ count[:place].all() for place, bit in enumerate(count))
