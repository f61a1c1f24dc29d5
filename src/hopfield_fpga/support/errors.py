"""The two ways that a job fails, and the checks on arguments that raise the first."""

from collections.abc import Mapping
from numbers import Integral
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """The user's input is wrong. The command line exits with status 2."""


class CheckFailed(RuntimeError):
    """A mismatch, missed timing, a failing tool or a silent board. Exit status 1."""


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return int(value)


def one_of(name: str, value: object, choices: Mapping[str, T]) -> T:
    if not isinstance(value, str) or value.lower() not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices[value.lower()]
