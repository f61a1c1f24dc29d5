"""The options that say how files of patterns or cues are read."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from hopfield_fpga.cli.table_files import add_table_options, table_options
from hopfield_fpga.memory.patterns import Patterns, Shape
from hopfield_fpga.memory.reading import read_patterns


def add_file_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="pictures, text art, tables, or folders"
    )
    parser.add_argument("--resize", action="store_true", help="scale pictures to the shape")
    parser.add_argument("--ink", metavar="SYMBOLS", help="what is ink in text art (default: #)")
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="GREY",
        help="ink is darker than this, from 0 to 255 (default: from each picture's histogram)",
    )
    add_table_options(parser.add_argument_group("tables").add_argument, "the pixels")


def given_patterns(args: Namespace, shape: Shape | None, ink: str | None) -> Patterns:
    """`ink` is what an earlier network remembers, and holds unless the options name another."""
    options = {"resize": args.resize, "ink": args.ink or ink, "threshold": args.threshold}
    return read_patterns(args.files, shape, **options, **table_options(args))
