"""The options that say how a problem's file is read."""

from argparse import ArgumentParser, Namespace
from typing import Any

from hopfield_fpga.optimise.kinds import read_problem
from hopfield_fpga.optimise.problem import Problem
from hopfield_fpga.optimise.readers import FORMATS
from hopfield_fpga.support.progress import log


def add_file_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="the problem, gzipped or not; for rooks, a number")
    add = parser.add_argument_group("the file").add_argument
    add("--format", type=str.lower, choices=FORMATS, help="default: told from the content")
    add("--index", type=int, metavar="K", help="which problem of an OR-Library file, from 1")


def given_problem(args: Namespace, **options: Any) -> Problem:
    """Reads the file, and says what was read. The `options` are those of the kind."""
    problem = read_problem(args.kind, args.file, format=args.format, index=args.index, **options)
    log.info(
        "Problem: %s of size %s, format %s; %s the %s",
        *(problem.kind, f"{problem.size:,}", problem.instance.format),
        *(problem.sense, problem.quantity),
    )
    for note in problem.instance.notes:
        log.info("Note: %s", note)
    return problem
