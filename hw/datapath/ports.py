"""The signatures in which the datapath's results reach the controllers and the monitors."""

from amaranth import Shape, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from hopfield_fpga.core.config import TEMPERATURE_FRACTION_BITS, CoreConfig, index_bits
from hopfield_fpga.core.noise_table import ENTRY_BITS, FINE_BITS, FRACTION_BITS, GENERATOR_BITS
from hopfield_fpga.core.timing import Timing

RANDOM_BITS = GENERATOR_BITS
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


def choice_signature(config: CoreConfig) -> wiring.Signature:
    """The flips of the annealer's next operation: the lowest lane that waits, and the highest."""
    return wiring.Signature(
        {
            # At stage `choice`.
            "found": Out(1),  # there is a flip
            "pair": Out(1),  # and a second one
            "stays": Out(1),  # the next operation does not move on to the next window
            "lane": Out(range(config.window)),
            "pair_lane": Out(range(config.window)),
            # At stage `planned`: the state that each neuron takes, and its field before both flips.
            "up": Out(1),
            "pair_up": Out(1),
            "field": Out(signed(config.field_bits)),
            "pair_field": Out(signed(config.field_bits)),
        }
    )


def window_write_signature(config: CoreConfig) -> wiring.Signature:
    """A whole window of a bit vector, at an operation's `address`."""
    address_bits = index_bits(config.window_count) + index_bits(config.replicas)
    return wiring.Signature(
        {"enable": Out(1), "address": Out(address_bits), "data": Out(config.window)}
    )


def samples_signature(config: CoreConfig) -> wiring.Signature:
    """A cycle's new noise for the annealer, before it is scaled. Each keeps a fraction."""
    sample = signed(noise_bits(config) + FINE_BITS)
    return wiring.Signature(
        {
            "fresh": Out(sample).array(Timing(config).fresh_samples),
            "running": Out(1),  # the generator steps in this cycle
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


def noise_bits(config: CoreConfig) -> int:
    return config.temperature_bits + ENTRY_BITS - NOISE_FRACTION_BITS + 1


def threshold_shape(config: CoreConfig) -> Shape:
    """Holds a noise sample with any inertia added, and the margin that learning asks for."""
    noise = config.noise * noise_bits(config) + config.annealer
    return signed(max(1, noise, config.learning * config.sum_bits))


def offset_shape(config: CoreConfig) -> Shape:
    """Holds a bias plus an external input."""
    return signed(config.bias_bits + config.inputs)
