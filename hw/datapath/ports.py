"""The signatures in which the datapath's results reach the controllers and the monitors."""

from amaranth import Shape, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import TEMPERATURE_FRACTION_BITS, CoreConfig
from hopfield_fpga.core.noise_table import ENTRY_BITS, FRACTION_BITS

RANDOM_BITS = 64
NOISE_FRACTION_BITS = FRACTION_BITS + TEMPERATURE_FRACTION_BITS  # of a sample times a temperature


def window_signature(config: CoreConfig) -> wiring.Signature:
    """The window of the operation at stage `field`."""
    return wiring.Signature(
        {
            # Each field h, inverted where the state s is +1. Adding the state bit gives -s h.
            "pulls": Out(signed(config.field_bits)).array(config.window),
            "states": Out(config.window),  # after the operation's own flip
            "flipped": Out(config.window),  # by that flip
            "in_range": Out(config.window),  # the neurons that the operation compares
        }
    )


def verdict_signature(config: CoreConfig) -> wiring.Signature:
    """What the comparators make of the window of the operation at stage `want`."""
    return wiring.Signature(
        {
            "wants": Out(config.window),  # to flip
            "targets": Out(config.window),  # the state that each would take
            "in_range": Out(config.window),
        }
    )


def external_signature(config: CoreConfig) -> wiring.Signature:
    """The external input of the window at stage `cue`: the cue, where it is known."""
    return wiring.Signature({"known": Out(config.window), "cues": Out(config.window)})


def integration_signature(config: CoreConfig) -> wiring.Signature:
    """Between the potentials and their controller. The outputs are at stage `integrated`."""
    return wiring.Signature(
        {
            "frozen": In(1),  # leave the potentials as they are
            "from_zero": In(1),  # every output is zero, whatever is stored
            "narrow": In(1),  # take one step down the ramp of u0
            "neuron": Out(range(config.neurons)),
            "moves": Out(1),  # its output moves by a level
            "rises": Out(1),  # upwards
            "drifts": Out(1),  # its potential changed by more than the tolerance
            "last": Out(1),  # it is the last of the step
        }
    )


def has_thresholds(config: CoreConfig) -> bool:
    return config.noise or config.learning


def threshold_shape(config: CoreConfig) -> Shape:
    """Holds a noise sample, and the margin that learning asks for."""
    noise_bits = config.temperature_bits + ENTRY_BITS - NOISE_FRACTION_BITS + 1
    return signed(max(1, config.noise * noise_bits, config.learning * config.sum_bits))


def offset_shape(config: CoreConfig) -> Shape:
    """Holds a bias plus an external input."""
    return signed(config.bias_bits + config.inputs)
