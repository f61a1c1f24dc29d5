"""The operation, which is the one thing that the datapath does, and the ports that carry it.

An operation may add a row of weights to one replica's accumulators, and then compares one window
of that replica's fields. A controller only chooses operations.
"""

from collections.abc import Callable

from amaranth import Cat, Module, Signal, Value
from amaranth.hdl import ValueLike
from amaranth.lib import data, wiring
from amaranth.lib.wiring import Out

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.lib.logic import gated, pack

FLAGS = (
    "valid",
    "add",  # add the row to the accumulators
    "up",  # add it, rather than subtract it
    "half",  # once, rather than twice, since the neuron's output moves by one
    "clear",  # start from empty accumulators
    "flip",  # the row is the neuron's own, so its state and the energy follow
    "cue",  # part of loading a cue
    "start",  # the replica's run begins
    "first",  # a sweep begins
    "hot",  # compare with the thresholds, rather than with zero
    "changed",  # this sweep has had a flip
    "last",  # the controller is waiting for this one
    "sequential",  # from the sequential controller
    "parallel",  # a comparison for the parallel controller
    "learn",  # from the learning controller
    "integrate",  # a neuron's Euler step, for the continuous controller
    "report",  # from the reporter
)
ANNEALER_FLAGS = (
    "anneal",  # from the annealer or its cloner. Rows are added with `add`, and never with `flip`
    "pair",  # also add `pair_row`
    "pair_up",
    "look",  # decide which neurons of the window flip
    "again",  # only those after the operation's neuron
    "together",  # all that want to, rather than the first
    "choose",  # pick the flips of the replica's next operation
    "judge",  # no flip is waiting, so the state may be the best so far
    "save",  # the window is about to be overwritten
    "copy",  # overwrite it with that of `source`
)
INDICES = ("replica", "neuron", "row", "pair_row", "source")


class OperationView(data.View):
    @property
    def lane(self) -> Value:
        """The neuron's place in its window."""
        return self.neuron[: self.shape().lane_bits]

    @property
    def window_index(self) -> Value:
        return self.neuron[self.shape().lane_bits :]

    @property
    def address(self) -> Value:
        """Of the window, in a memory that holds a bit vector for each replica."""
        return Cat(self.window_index, self.replica)

    @property
    def read_replica(self) -> Value:
        """Whose sums, states and energy the operation starts from. Only a cloning has another's."""
        return self.source if "source" in self.shape().members else self.replica

    @property
    def read_address(self) -> Value:
        return Cat(self.window_index, self.read_replica)


class Operation(data.StructLayout):
    """The flags, which are all low unless `valid` is high, and the indices.

    Synthesis drops the fields that a stage does not use.
    """

    def __init__(self, config: CoreConfig, **more: range) -> None:
        self.lane_bits = index_bits(config.window)
        neurons = range(config.neurons)
        indices = {"replica": range(config.replicas), "neuron": neurons, "row": neurons}
        self.flags: tuple[str, ...] = FLAGS
        if config.annealer:
            self.flags += ANNEALER_FLAGS
            indices |= {"pair_row": neurons, "source": range(config.replicas)}
        self.indices = tuple(indices)
        super().__init__(dict.fromkeys(self.flags, 1) | indices | more)

    def __call__(self, target: Value) -> OperationView:
        return OperationView(self, target)


class Beat(Operation):
    """One cycle of an operation at the weight RAM or the accumulators, with its number."""

    def __init__(self, config: CoreConfig) -> None:
        super().__init__(config, beat=range(config.beats))


class Stages(wiring.Signature):
    """The operations at some stages of the pipeline. Each member is named as in `Timing`."""

    layout: Callable[[CoreConfig], Operation] = Operation

    def __init__(self, config: CoreConfig, *names: str) -> None:
        timing = Timing(config)
        self.numbers: dict[str, int] = {name: getattr(timing, name) for name in names}
        super().__init__(dict.fromkeys(names, Out(self.layout(config))))


class BeatStages(Stages):
    """The same for the stages that see every beat of a row, and not only the last."""

    layout = Beat


def vector_depth(config: CoreConfig) -> int:
    """The words in a memory that `OperationView.address` addresses."""
    return config.replicas << index_bits(config.window_count)


def offer(m: Module, port: OperationView, valid: Value, **fields: ValueLike) -> None:
    """Puts an operation on `port` in the next cycle, if `valid`. Otherwise every bit is zero."""
    layout, held = port.shape(), {}
    if "source" in layout.members:
        fields.setdefault("source", fields.get("replica", 0))
    for name, value in {"valid": 1, **fields}.items():
        held[name] = Signal(layout[name].shape, name=f"op_{name}", reset_less=name in INDICES)
        m.d.sync += held[name].eq(gated(valid, value))
    m.d.comb += port.eq(pack(layout, **held))


def read_row(row: Value, enable: Value) -> dict[str, Value]:
    """The fields that add `row` once to empty accumulators, so that the sums are its weights."""
    return {"row": row, "add": enable, "up": enable, "half": enable, "clear": enable}
