"""Problem files. The format is told from the content: extensions say nothing."""

from os import PathLike

from hopfield_fpga.optimise.instance import Instance
from hopfield_fpga.optimise.readers.rudy import read_rudy
from hopfield_fpga.optimise.readers.text import Text

FORMATS = {"rudy": read_rudy}


def read_instance(
    path: str | PathLike[str], format: str | None = None, index: int | None = None, kind: str = ""
) -> Instance:
    return read_rudy(Text(path))
