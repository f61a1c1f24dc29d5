"""The options that say how a table is read, whether it holds a problem or patterns."""

from argparse import BooleanOptionalAction, Namespace
from collections.abc import Callable
from typing import Any


def add_table_options(add: Callable[..., object], columns: str) -> None:
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--columns", metavar="LIST", help=f"{columns}: names, numbers from 1, or ranges like 2-9")
    add("--sheet", metavar="NAME", help="which sheet of a workbook: its name, or its number from 1")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, . or ,")
    add("--comments", action=BooleanOptionalAction, help="whether a row such as #ai,bob is one")


def table_options(args: Namespace) -> dict[str, Any]:
    return {n: getattr(args, n) for n in ("header", "columns", "sheet", "decimal", "comments")}
