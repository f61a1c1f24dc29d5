"""The signatures that every controller has."""

from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

# From the sequencer to a controller.
CONTROL = wiring.Signature(
    {
        "slot": Out(1),  # the controller may choose an operation in this cycle
        "go": Out(1),  # the controller of the run's update rule starts; always in a slot
        "busy": In(1),
    }
)

# From a controller to the block that counts sweeps. It concerns the replica at stage `choice`.
SWEEP = wiring.Signature(
    {
        "ends": Out(1),
        "stable": Out(1),  # the sweep was cold, and had no flip
        "two_cycle": Out(1),  # it undid the sweep before
        "at_limit": In(1),  # it is the last that is allowed
        "next_hot": In(1),  # the next one is hot
    }
)

# From the annealer to its cloner.
PAUSE = wiring.Signature(
    {
        "between": Out(1),  # a round could begin in this cycle
        "cooled": Out(1),  # a replica has had its last hot sweep
        "hold": In(1),  # no round may begin
    }
)
