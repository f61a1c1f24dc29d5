"""The rule for a core's name, which goes into Verilog, C, YAML and tools' command lines."""

import re
from pathlib import Path

from hopfield_fpga.support.errors import InputError

MAX_LENGTH = 48
# A double underscore joins a module's name to its parent's, so two cores never share a module.
_IDENTIFIER = re.compile(r"[A-Za-z](?:_?[A-Za-z0-9])*")


def check_name(name: object) -> None:
    if not isinstance(name, str) or len(name) > MAX_LENGTH or not _IDENTIFIER.fullmatch(name):
        raise InputError(
            f"the name must start with a letter, and have up to {MAX_LENGTH} ASCII letters and "
            f"digits with single underscores between them, not {name!r}"
        )
    if name in Path(__file__).with_name("keywords.txt").read_text().split():
        raise InputError(f"the name {name!r} is a keyword of Verilog, SystemVerilog, C or C++")
