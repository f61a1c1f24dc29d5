from block_bench import high, run

from hopfield_fpga import CoreConfig
from hopfield_fpga.core.timing import Timing
from hopfield_fpga.hw.control.sequencer import Sequencer


def commands(**cycles):
    """Each keyword is an opcode, with the cycles in which it starts."""
    starts = {cycle: name for name, each in cycles.items() for cycle in each}
    pulses = {cycle + 1: {"decoded.starts": {}} for cycle in starts}
    return pulses | {cycle: {"decoded.starts": {name: 1}} for cycle, name in starts.items()}


def test_a_resumed_run_loads_its_cues_only_if_the_sums_are_stale():
    inputs = commands(run=[1, 21, 41], biases=[39]) | {0: {"settings.mode": {"resume": 1}}}
    seen = run(Sequencer(CoreConfig(8), 1), 60, inputs)
    assert high(seen["load"]) == [2, 42]
    assert high(seen["controllers.0.go"]) == [3, 22, 43]
    assert [seen["valid_replicas"][cycle] for cycle in (0, 38, 40, 59)] == [0, 1, 0, 1]


def test_slots_leave_room_for_the_beats_and_the_pipeline_drains():
    config = CoreConfig(8, lanes=2)
    inputs = commands(run=[1]) | {0: {"settings.last_beat": 2}}
    inputs |= {6: {"controllers.0.busy": 1}, 12: {"controllers.0.busy": 0}}
    seen = run(Sequencer(config, 1), 40, inputs)
    assert high(seen["controllers.0.slot"][:15]) == [1, 2, 5, 8, 11, 14]
    assert high(seen["running"]) == [*range(2, 15 + Timing(config).settled)]
    assert seen["cycles"][-1] == sum(seen["running"])
