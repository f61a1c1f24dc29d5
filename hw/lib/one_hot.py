"""A layout with one bit for each of some members of an enumeration."""

from collections.abc import Iterable, Mapping
from enum import Enum

from amaranth import Value
from amaranth.lib import data

from hopfield_fpga.hw.lib.logic import any_of, pack


class OneHotView(data.View):
    def one_of(self, *members: Enum) -> Value:
        """Whether the bit of any of `members` is set. One that has no bit costs no logic."""
        names = self.shape().names
        return any_of(self[names[member]] for member in members if member in names)


class OneHot(data.StructLayout):
    def __init__(self, members: Iterable[Enum]) -> None:
        self.names = {member: member.name.lower() for member in members}
        super().__init__(dict.fromkeys(self.names.values(), 1))

    def __call__(self, target: Value) -> OneHotView:
        return OneHotView(self, target)

    def pack(self, bits: Mapping[Enum, Value]) -> Value:
        return pack(self, **{self.names[member]: bit for member, bit in bits.items()})
