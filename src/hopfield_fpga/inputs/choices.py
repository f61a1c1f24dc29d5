"""What a user may settle about a file. Whatever is None is told from the content."""

from collections.abc import Sequence
from dataclasses import dataclass

from hopfield_fpga.support.errors import InputError


@dataclass(frozen=True)
class Choices:
    format: str | None = None
    index: int | None = None  # which of a file's problems, from 1
    sheet: str | int | None = None
    header: bool | None = None
    columns: str | Sequence[str | int] | None = None  # names, numbers from 1, or ranges
    decimal: str | None = None
    comments: bool | None = None  # whether a line such as `#ai,bob` is one
    directed: bool | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be . or , and not {self.decimal!r}")
        if not {self.header, self.comments, self.directed} <= {None, True, False}:
            raise InputError("header, comments and directed must be True or False")

    @property
    def column_list(self) -> list[str]:
        listed = self.columns.split(",") if isinstance(self.columns, str) else self.columns or ()
        return [str(column).strip() for column in listed]

    @property
    def are_for_a_table(self) -> bool:
        return self.header is not None or self.columns is not None

    def as_options(self) -> str:
        """Those that tell one reading of a file from another, as the command line takes them."""
        options = [f"--format {self.format}"]
        if self.columns is not None:
            options.append(f"--columns {','.join(self.column_list)}")
        if self.header is not None:
            options.append("--header" if self.header else "--no-header")
        return " ".join(options)

    def allow(self, what: str, *names: str) -> None:
        """Refuses any other choice, which would be ignored."""
        if idle := [n for n, value in vars(self).items() if value is not None and n not in names]:
            raise InputError(f"{idle[0]} does not apply to {what}")
