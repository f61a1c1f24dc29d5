"""The sparse code: a byte stands for up to 63 zero bit-pairs, then the pair in its low two bits."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from hopfield_fpga.protocol import Words

RUN = 64  # the most pairs that one byte stands for
SEGMENT_BLOCKS = 256  # bounds the encoder's memory


def encode(words: Words) -> bytes:
    octets = words.astype("<u4").view(np.uint8)
    used = octets != 0
    used[-1] = True
    places = np.flatnonzero(used)
    pairs = (octets[places, None] >> np.arange(0, 8, 2, dtype=np.uint8) & 3).ravel()
    sent = pairs != 0
    sent[-1] = True  # trailing zeros have to arrive too
    chosen = np.flatnonzero(sent)
    gaps = np.diff(4 * places[chosen >> 2] + (chosen & 3), prepend=-1) - 1
    ends = np.cumsum(gaps // RUN + 1)
    code = np.full(ends[-1], (RUN - 1) << 2, np.uint8)
    code[ends - 1] = gaps % RUN << 2 | pairs[chosen]
    return code.tobytes()


def segments(words: Words, block: int, allowed: bool) -> Iterator[tuple[int, bool, bytes]]:
    """Splits words into runs of blocks, and gives each run's words, whether it is coded, and bytes.

    A change of code costs a round trip, so it is made only for a saving of a quarter or more.
    """
    starts = np.arange(0, len(words), block)
    worthwhile = np.zeros(len(starts), np.bool_)
    if allowed and len(words):
        pairs = np.bitwise_count((words | words >> 1) & 0x55555555)
        sizes = np.minimum(block, len(words) - starts)
        at_most = np.add.reduceat(pairs, starts, dtype=np.int32) + 16 * sizes // RUN + 1
        worthwhile = at_most <= 3 * sizes
    start = 0
    kinds = zip(worthwhile.tolist(), np.arange(len(starts)) // SEGMENT_BLOCKS, strict=True)
    for (coded, _), blocks in groupby(kinds):
        part = words[start : start + block * len(list(blocks))]
        start += len(part)
        yield len(part), coded, encode(part) if coded else part.astype("<u4").tobytes()
