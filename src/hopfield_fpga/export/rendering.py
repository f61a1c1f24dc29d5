"""Fills in the templates, with the tables of the protocol and of the bus registers."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hopfield_fpga import protocol
from hopfield_fpga.export.block import MARK, Block
from hopfield_fpga.export.glossary import MEANINGS
from hopfield_fpga.hw.bus import register_map

# Amaranth relies on Verilog's own rules for widths and missing cases, and keeps empty wires.
LINT_WAIVERS = ("WIDTH", "CASEINCOMPLETE", "ASCRANGE")

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["hex"] = lambda value, digits=2: f"0x{value:0{digits}X}"
_TEMPLATES.globals |= {
    "mark": MARK,
    "protocol": protocol,
    "map": register_map,
    "meanings": MEANINGS,
    "waivers": LINT_WAIVERS,
}


def render(file: str, block: Block, **values: Any) -> str:
    config = block.config
    records = {"status": protocol.status_record(config), "result": protocol.result_record(config)}
    if config.trace_depth:
        records["trace"] = protocol.trace_record(config)
    return _TEMPLATES.get_template(f"{file}.j2").render(
        block=block,
        config=config,
        name=block.name,
        NAME=block.name.upper(),
        bus=block.bus,
        limits=protocol.operand_limits(config),
        registers=protocol.registers(config),
        records=records,
        **values,
    )
