"""The options of `--update continuous`, which `recall` and `solve` share."""

from argparse import ArgumentParser, Namespace
from typing import Any

from hopfield_fpga.support.errors import InputError

DYNAMICS = {
    "gain": (float, "G", "1 / u0 in v = tanh(u / u0)"),
    "final_gain": (float, "G", "ramp the gain up to this"),
    "ramp_steps": (int, "N", "the length of the ramp"),
    "time_constant": (float, "TAU", "default: 1"),
    "step": (float, "DT", "the Euler step, in the same units"),
    "tolerance": (float, "X", "stable when no u has more than X times u0 to go"),
}


def add_dynamics_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("with --update continuous (automatic unless given)")
    for name, (kind, metavar, meaning) in DYNAMICS.items():
        group.add_argument(_flag(name), type=kind, metavar=metavar, help=meaning)


def update_options(args: Namespace, discrete: tuple[str, ...]) -> dict[str, Any]:
    """The options that were given for this kind of update. Those for the other are refused."""
    given = {name: vars(args)[name] for name in (*discrete, *DYNAMICS)}
    given = {name: value for name, value in given.items() if value is not None}
    for name in given:
        if (name in DYNAMICS) != (args.update == "continuous"):
            raise InputError(f"{_flag(name)} does not apply to {args.update} updates")
    return given


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
