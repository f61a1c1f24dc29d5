"""Packing every replica's reply at once takes NumPy little longer than packing one."""

from collections.abc import Callable

from hopfield_fpga.protocol import Words


class ReplyCache(dict[int, list[Words]]):
    """Replies by [opcode][replica]. Its owner clears it whenever they may have changed."""

    def __init__(self, replies: Callable[[int], Words]) -> None:
        self._replies = replies

    def __missing__(self, opcode: int) -> list[Words]:
        rows = self[opcode] = list(self._replies(opcode))
        return rows
