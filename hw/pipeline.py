"""Operations, and the pipeline that carries them past each block of the datapath.

Everything that the core does is an operation: optionally add a row of weights to one replica's
accumulators, then look at one window of its fields. A controller only chooses the operations.
"""

from typing import Any, NamedTuple

from amaranth import Cat, Const, Elaboratable, Module, Signal

from hopfield_fpga.core.config import CoreConfig, index_bits
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.lib.logic import any_of, gated, named, split

FLAGS = (
    "valid",
    "add",  # add the row to the accumulators
    "up",  # add it, rather than subtract it
    "half",  # once, rather than twice: the neuron's output leaves zero
    "clear",  # start from empty accumulators
    "flip",  # the add is the neuron's own, so its state and the energy follow
    "cue",  # part of loading a cue
    "start",  # the replica's run begins
    "first",  # a sweep begins
    "hot",  # compare with the thresholds, rather than with zero
    "changed",  # this sweep has had a flip
    "last",  # the controller is waiting for this one
    "scan",  # from the scanner
    "step",  # a look from the stepper
    "learn",  # from the learner
    "flow",  # a look from the integrator
    "report",  # from the reporter
)
PLACES = ("replica", "neuron", "row")


class Op:
    """One stage. Flags are low unless it is valid; synthesis drops what a stage does not use."""

    def __init__(self, config: CoreConfig, name: str) -> None:
        for flag in FLAGS:
            setattr(self, flag, Signal(name=f"{name}_{flag}"))
        self.replica = Signal(range(config.replicas), name=f"{name}_replica", reset_less=True)
        self.neuron = Signal(range(config.neurons), name=f"{name}_neuron", reset_less=True)
        self.row = Signal(range(config.neurons), name=f"{name}_row", reset_less=True)
        self.lane = self.neuron[: index_bits(config.window)]
        self.window = self.neuron[index_bits(config.window) :]
        self.address = Cat(self.window, self.replica)  # in a plane of one bit a neuron

    def __getattr__(self, flag: str) -> Any:
        raise AttributeError(flag)  # tells the type checker that the flags are attributes

    def follow(self, earlier: "Op", names: tuple[str, ...] = FLAGS + PLACES) -> list[Any]:
        return [getattr(self, name).eq(getattr(earlier, name)) for name in names]


class Offer:
    """A controller's operation, with only the fields that the controller drives."""

    def __init__(self, op: Op, fields: tuple[str, ...]) -> None:
        self.fields = {field: getattr(op, field) for field in ("valid", *fields)}

    def drive(self, m: Module, valid: Any, **fields: Any) -> None:
        """Offers the operation in the next cycle, if `valid`. Otherwise every field is zero."""
        for name, value in {"valid": 1, **fields}.items():
            m.d.sync += self.fields[name].eq(gated(valid, value))


def plane_depth(config: CoreConfig) -> int:
    return config.replicas << index_bits(config.window_count)


class Beat(NamedTuple):
    """One cycle of an operation at the weight RAM or the accumulators."""

    op: Op
    number: Any


class Pipeline(Elaboratable):
    """Takes whichever operation is offered, spreads it over the beats of a row, and passes it on.

    `pipeline[stage]` is the operation whose last beat is at that stage of `Timing`. Its replica
    and neuron stay until the next operation arrives.
    """

    def __init__(self, config: CoreConfig, last_beat: Any) -> None:
        self._config, self._last_beat = config, last_beat
        self.offers: list[Offer] = []
        timing = Timing(config)
        self._stages = {n: Op(config, f"op{n}") for n in range(timing.issue, timing.settled + 1)}
        self.beats = {n: self._beat(n) for n in range(timing.issue, timing.gathered)}

    def _beat(self, stage: int) -> Beat:
        if not self._config.folded:
            return Beat(self[stage], Const(0, 0))
        number = Signal(range(self._config.beats), name=f"beat{stage}", reset_less=True)
        return Beat(Op(self._config, f"beat{stage}"), number)

    def __getitem__(self, stage: int) -> Op:
        return self._stages[stage]

    def offer(self, name: str, *fields: str) -> Offer:
        self.offers.append(Offer(Op(self._config, name), fields))
        return self.offers[-1]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        offered = {
            name: any_of(offer.fields[name] for offer in self.offers if name in offer.fields)
            for name in FLAGS + PLACES
        }
        valid = named(m, offered["valid"], "offered")
        issue, beat = self[1], self.beats[1]
        with m.If(valid):
            m.d.sync += [getattr(beat.op, name).eq(offered[name]) for name in PLACES]
        if self._config.folded:
            self._spread(m, offered, valid)
        else:
            m.d.sync += [getattr(issue, name).eq(offered[name]) for name in FLAGS]
        for stage in list(self._stages)[1:]:
            m.d.sync += self[stage].follow(self[stage - 1])
        return m

    def _spread(self, m: Module, offered: dict[str, Any], valid: Any) -> None:
        issue, beat = self[1], self.beats[1]
        config, final, first = self._config, beat.number == self._last_beat, 0
        if config.learning and not config.shifts_sums:  # the learner needs only its window's beat
            window = named(m, offered["neuron"][index_bits(config.window) :], "window")
            first = gated(offered["learn"], split(window, config.lanes // config.window)[0])
            final |= beat.op.learn
        final = named(m, final, "final")
        with m.If(valid | final):
            m.d.sync += [getattr(beat.op, name).eq(offered[name]) for name in FLAGS]
            m.d.sync += beat.number.eq(first)
        with m.Elif(beat.op.valid):
            m.d.sync += beat.number.eq(beat.number + 1)
        m.d.comb += [getattr(issue, name).eq(getattr(beat.op, name) & final) for name in FLAGS]
        m.d.comb += issue.follow(beat.op, PLACES)
        for stage in list(self.beats)[1:]:
            earlier, later = self.beats[stage - 1], self.beats[stage]
            m.d.sync += later.op.follow(earlier.op)
            m.d.sync += later.number.eq(earlier.number)
