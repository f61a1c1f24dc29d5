"""The options that say how a problem's file is read."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from hopfield_fpga.cli.table_files import add_table_options, table_options
from hopfield_fpga.optimise.kinds import read_problem
from hopfield_fpga.optimise.problem import Problem
from hopfield_fpga.optimise.readers import FORMATS
from hopfield_fpga.support.progress import log


def add_file_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="the problem, gzipped or not; for rooks, a number")
    add = parser.add_argument_group("the file (told from its content unless given)").add_argument
    add("--format", type=str.lower, choices=FORMATS, metavar="F", help=", ".join(FORMATS))
    add("--index", type=int, metavar="K", help="which problem of an OR-Library file, from 1")
    add("--directed", action=BooleanOptionalAction, help="whether a tour's listed legs are one-way")
    add_table_options(add, "FROM,TO[,WEIGHT], or X,Y[,Z], or a matrix's")


def given_problem(args: Namespace, **options: Any) -> Problem:
    """Reads the file, and says what was read. The `options` are those of the kind."""
    choices = table_options(args) | {n: getattr(args, n) for n in ("format", "index", "directed")}
    problem = read_problem(args.kind, args.file, **choices, **options)
    instance = problem.instance
    log.info(
        "Problem: %s of %s, format %s; %s the %s",
        *(problem.kind, instance.summary(problem.kind), instance.format),
        *(problem.sense, problem.quantity),
    )
    for note in instance.notes:
        log.info("Note: %s", note)
    return problem
