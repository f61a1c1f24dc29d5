"""Runs one block of the core in Amaranth's simulator, with a stand-in for the pipeline."""

from collections import defaultdict

from amaranth import Module, Value
from amaranth.lib import data
from amaranth.lib.wiring import Out
from amaranth.sim import Simulator


def run(block, cycles, inputs=None, ops=None):
    """Every output in every cycle, under names such as "verdict.wants" and "sums.0".

    `inputs` maps a cycle to the inputs that change in it; a list sets an array of ports. It may
    also be a function of the cycle and of the operations so far. `ops` maps a cycle to the
    operation that is offered in it. A controller's own offers are added to them, and end up under
    "ops". A layout's value is a dictionary of the fields that are not zero.
    """
    ports = {
        ".".join(map(str, path)): (member.flow, port)
        for path, member, port in block.signature.flatten(block)
    }
    ops = {cycle: {"valid": 1} | op for cycle, op in (ops or {}).items()}
    seen = defaultdict(list, ops=ops)

    async def bench(ctx):
        for cycle in range(cycles):
            if "op" in ports and (op := _get(ctx, block.op)):
                ops[cycle] = op
            changes = inputs(cycle, ops) if callable(inputs) else (inputs or {}).get(cycle, {})
            for name, value in (_stages(block, ops, cycle) | _flat(changes)).items():
                ctx.set(ports[name][1], value)
            for name, (flow, port) in ports.items():
                if flow == Out:
                    seen[name].append(_get(ctx, port))
            await ctx.tick()

    top = Module()
    top.submodules.block = block
    simulator = Simulator(top)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()
    return dict(seen)


def high(levels):
    """The cycles in which a signal is not zero."""
    return [cycle for cycle, level in enumerate(levels) if level]


def array(seen, name, cycle):
    return [values[cycle] for key, values in seen.items() if key.rpartition(".")[0] == name]


def writes(seen, port, *members):
    """Those members of a write port, in each cycle in which it is enabled."""
    cycles = high(seen[f"{port}.enable"])
    return [tuple(seen[f"{port}.{member}"][cycle] for member in members) for cycle in cycles]


def pulls(fields, states):
    """A window's fields as the datapath holds them. `states` has a bit for each."""
    return [~field if states >> lane & 1 else field for lane, field in enumerate(fields)]


def _stages(block, ops, cycle):
    """An operation's flags last for a cycle, and its indices until the next operation."""
    values = {}
    for group in ("at", "beats"):
        if group in block.signature.members and block.signature.members[group].is_signature:
            for name, number in getattr(block, group).signature.numbers.items():
                latest = max((when for when in ops if when <= cycle - number), default=None)
                indices = getattr(getattr(block, group), name).shape().indices
                held = {key: ops.get(latest, {}).get(key, 0) for key in indices}
                op = held | ops.get(cycle - number, {})
                values[f"{group}.{name}"] = op if group == "beats" else _without(op, "beat")
    return values


def _without(op, field):
    return {key: value for key, value in op.items() if key != field}


def _flat(changes):
    flat = {}
    for name, value in changes.items():
        is_array = isinstance(value, list)
        flat |= {f"{name}.{n}": each for n, each in enumerate(value)} if is_array else {name: value}
    return flat


def _get(ctx, port):
    if isinstance(port, data.View):
        value = ctx.get(port)
        return {name: value[name] for name, _ in port.shape() if value[name]}
    return ctx.get(Value.cast(port))
