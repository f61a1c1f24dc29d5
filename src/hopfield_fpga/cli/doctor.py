"""`hopfield doctor`."""

from argparse import ArgumentParser, Namespace

from tabulate import tabulate

from hopfield_fpga.cli.report import Report
from hopfield_fpga.doctor.checks import examine


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--prepare",
        action="store_true",
        help="download, compile and run each tool now, and not on first use",
    )


def run(args: Namespace) -> Report:
    checks = examine(args.prepare)
    return Report(
        tabulate(checks, ["what", "state", "detail"]),
        {"checks": [check._asdict() for check in checks]},
        failed=any(check.state == "broken" for check in checks),
    )
