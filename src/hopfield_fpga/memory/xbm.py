"""X bitmaps, which are C source, and in which a set bit is ink.

Pillow takes a set bit for white, and reads the byte 0x1 as 0x10.
"""

import re
from typing import BinaryIO

from PIL import Image

from hopfield_fpga.support.errors import InputError

MOST_BYTES = 2**24


def open_xbm(file: BinaryIO) -> Image.Image:
    source = file.read(MOST_BYTES + 1)
    if len(source) > MOST_BYTES:
        raise InputError(f"an X bitmap may hold {MOST_BYTES >> 20} MiB")
    head, _, body = source.partition(b"{")
    sides = dict(re.findall(rb"(width|height)[ \t]+(\d{1,9})", head))
    if len(sides) != 2:
        raise InputError("not a picture: an X bitmap defines its width and its height")
    width, height = int(sides[b"width"]), int(sides[b"height"])
    octets = re.findall(rb"0[xX]([0-9a-fA-F]{1,2})\b", body)
    if len(octets) != (needed := (width + 7) // 8 * height):
        raise InputError(f"the bitmap needs {needed:,} bytes, but has {len(octets):,}")
    data = bytes(int(octet, 16) for octet in octets)
    return Image.frombytes("1", (width, height), data, "raw", "1;IR")  # inverted, low bit first
