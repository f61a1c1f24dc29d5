"""Frames on the serial link."""

from hopfield_fpga.config import CoreConfig
from hopfield_fpga.protocol import Words


def wire_bytes(config: CoreConfig, words: Words, replies: int) -> int:
    """Bytes that one exchange puts on the link, both ways."""
    return 4 * (len(words) + replies)
