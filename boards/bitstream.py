"""Bitstreams as output files. They go to a programmer as they are, and so carry no seal."""

from pathlib import Path

from hopfield_fpga.support.outputs import Kind

SUFFIXES = {"ice40": ".bin", "ecp5": ".bit"}
PREAMBLES = (bytes.fromhex("7eaa997e"), bytes.fromhex("ffffbdb3"))  # of iCE40 and of ECP5


def _is_bitstream(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(256)  # a short comment comes first
    return path.suffix in SUFFIXES.values() or any(word in opening for word in PREAMBLES)


BITSTREAM = Kind("bitstream", is_ours=_is_bitstream)
