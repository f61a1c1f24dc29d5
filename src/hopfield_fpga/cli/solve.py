"""`hopfield solve`: an optimisation problem, from its file to a checked answer."""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path
from textwrap import shorten
from typing import Any

from hopfield_fpga.cli.dynamics import DYNAMICS, add_dynamics_options, update_options
from hopfield_fpga.cli.options import add_backend_options, add_core_options, open_device
from hopfield_fpga.cli.problem_files import add_file_options, given_problem
from hopfield_fpga.cli.report import Report
from hopfield_fpga.host.device import RULES
from hopfield_fpga.optimise.answer import Answer
from hopfield_fpga.optimise.kinds import KINDS
from hopfield_fpga.optimise.sizing import fitting_core
from hopfield_fpga.optimise.solver import solve
from hopfield_fpga.optimise.statistics import Success
from hopfield_fpga.support.errors import InputError
from hopfield_fpga.support.figures import PLOT, save_figure
from hopfield_fpga.support.outputs import check_outputs

UPDATES = ("sequential", "random", "continuous")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("kind", metavar="KIND", type=str.lower, choices=KINDS, help=", ".join(KINDS))
    add_file_options(parser)

    add = parser.add_argument_group("the problem").add_argument
    add("--colors", type=int, metavar="K", help="colour with K colours, not with the fewest")
    add("--penalties", type=float, nargs=4, metavar=(*"ABCD",), help="Hopfield and Tank's tour")
    sense = parser.add_mutually_exclusive_group().add_argument
    sense("--maximize", action="store_true", default=None, help="override the file's sense")
    sense("--minimize", action="store_false", default=None, dest="maximize", help="likewise")

    add = parser.add_argument_group("the search (automatic unless given)").add_argument
    add("--reads", type=int, metavar="R", help="anneals from a random state, in all")
    add("--sweeps", type=int, metavar="S", help="sweeps, or steps of the ramp, in each read")
    add("--restarts", type=int, metavar="K", help="clonings in a batch; 0 for independent reads")
    add("--temperatures", type=float, nargs="+", metavar="T", help="cool along lines through these")
    add("--rule", choices=RULES, help="how a neuron flips under noise")
    add("--update", type=str.lower, choices=UPDATES, default=UPDATES[0], help="who moves when")
    add("--lossy", action="store_true", help="use a named core even if it cannot hold the problem")
    add_dynamics_options(parser)

    add = parser.add_argument_group("the results").add_argument
    add("--target", type=float, metavar="V", help="report how often and how soon reads reach V")
    add("--plot", type=Path, metavar="PICTURE", help="draw the trace, the reads and the solution")
    add_core_options(parser)
    add_backend_options(parser)


def run(args: Namespace) -> Report:
    if args.target is not None and not math.isfinite(args.target):
        raise InputError(f"the target must be a finite number, not {args.target}")
    check_outputs([(PLOT, args.plot)], [Path(args.file), args.config])
    given = update_options(args, ("temperatures", "rule"))
    dynamics = {name: value for name, value in given.items() if name in DYNAMICS}
    problem = given_problem(
        args, maximize=args.maximize, colors=args.colors, penalties=args.penalties
    )
    search = ("reads", "sweeps", "restarts", "seed", "temperatures", "rule", "update", "lossy")
    with open_device(args, lambda: fitting_core(problem, args.update)) as device:
        trace = bool(args.plot and (device.config.trace_depth or args.update == "continuous"))
        settings = {name: getattr(args, name) for name in search}
        answer = solve(problem, device=device, trace=trace, dynamics=dynamics, **settings)
    success = None if args.target is None else answer.success(args.target)
    if args.plot:
        from hopfield_fpga.optimise.plots import plot_answer

        save_figure(plot_answer(answer, args.target), args.plot)
    return Report(
        "\n".join(_lines(answer, success)), _data(answer, success), failed=not answer.feasible
    )


def _lines(answer: Answer, success: Success | None) -> list[str]:
    problem, reads = answer.problem, answer.reads
    lines = [
        "Interrupted: this is the best so far. An unfinished batch's cycles are left out."
    ] * answer.interrupted
    if answer.solution is None:
        lines.append("No read was feasible. More --sweeps or more weight bits may help.")
    else:
        lines.append(f"Best {problem.quantity}: {answer.objective:.15g}")
        solution = " ".join(map(str, answer.solution))
        lines.append(f"Solution: {shorten(solution, 400, placeholder=' ... (all with --json)')}")
    batches = f" in batches of {answer.batch}" * (answer.batch > 1)
    lines.append(
        f"Reads: {len(reads):,} of {answer.runs[0].sweeps:,} sweeps{batches}, "
        f"{len(reads) - reads.count(None):,} feasible, "
        f"{reads.count(answer.objective) * answer.feasible:,} at the best"
    )
    if host := _host_work(answer):
        lines.append(f"On the host, not the core: {'; '.join(host)}")
    lines.append(f"Precision: {answer.loss or 'exact'}")
    lines.append(f"Cost: {answer.cost}")
    if success:
        low, high = success.interval
        unit = f"batches of {answer.batch} reads" if answer.batch > 1 else "reads"
        lines.append(
            f"Target {success.target:.15g}: reached by {success.hits:,} {unit}, {success.rate:.1%} "
            f"(95% interval {low:.1%} to {high:.1%})"
        )
        if cycles := success.cycles_to_solution:
            soonest, latest = success.cycles_interval
            lines.append(
                f"Time to solution at 99%: {cycles:,.0f} cycles ({soonest:,.0f} to {latest:,.0f}); "
                f"projected: {cycles / answer.config.clock_mhz / 1e3:,.3f} ms of core time"
            )
    return lines


def _host_work(answer: Answer) -> list[str]:
    work = []
    if answer.settled:
        work.append(f"settled {answer.settled:,} of {answer.states[0].shape[1]:,} neurons first")
    if answer.improved:
        work.append(f"polishing improved {answer.improved:,} of the reads")
    if answer.polished:
        own = "infeasible" if answer.core_objective is None else f"{answer.core_objective:.15g}"
        work.append(f"found the best solution, where the core's best was {own}")
    return work


def _data(answer: Answer, success: Success | None) -> dict[str, Any]:
    instance, cost = answer.problem.instance, answer.cost
    data = {
        "objective": answer.objective,
        "feasible": answer.feasible,
        "solution": answer.solution,
        "labels": instance.labels,
        "reads": answer.reads,
        "batch": answer.batch,
        "sweeps": answer.runs[0].sweeps,
        "cycles": cost.cycles,
        "link_bytes": cost.link_bytes,
        "core_seconds": cost.core_seconds,
        "link_seconds": cost.link_seconds,
        "format": instance.format,
        "sense": "max" if answer.problem.maximize else "min",
        "loss": answer.loss,
        "host_polish": answer.polished._asdict() if answer.polished else None,
        "host_settled": answer.settled,
        "core_objective": answer.core_objective,
        "core_reads": answer.core_reads,
        "interrupted": answer.interrupted,
        "core": str(answer.config),
    }
    if success:
        cycles = success.cycles_to_solution
        data["success"] = {
            "target": success.target,
            "hits": success.hits,
            "rate": success.rate,
            "rate_interval": success.interval,
            "cycles_to_solution": cycles,
            "cycles_interval": success.cycles_interval,
            "seconds_to_solution": cycles and cycles / cost.clock_mhz / 1e6,
        }
    return data
