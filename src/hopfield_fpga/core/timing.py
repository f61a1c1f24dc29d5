"""The pipeline's timetable, which the gateware is built to and the model counts by."""

from hopfield_fpga.core.config import CoreConfig, ceil_div


class Timing:
    """The cycle in which an operation is at each stage, if a controller offers it in cycle 0.

    On a folded core each further beat of the row adds one cycle, from `issue` on.
    """

    DECODE = 2  # from accepting a command to starting it
    NOISE_TO_PRODUCT = 3  # from a generator state to the multiplier, which reads the temperature
    NOISE_TO_WINDOW = 6  # from a generator state to the comparators

    def __init__(self, config: CoreConfig) -> None:
        self.config = config
        deep = int(config.deep)
        self.issue = 1
        self.address = self.issue + deep  # at the weight RAM
        self.row = self.address + 1 + deep  # its weights
        self.operand = self.row + 1  # signed and doubled, at the adders
        self.sum = self.operand + 1  # the new W s
        self.gathered = self.sum + 1 + 2 * deep  # one window of it
        self.field = self.gathered + 1  # plus bias and input
        self.want = self.field + 1  # who wants to flip
        self.encoder = 1 + deep  # cycles to pick one lane of a window
        self.choice = self.want + self.encoder  # the first of them
        self.loop = self.choice + 3  # the replica's next operation
        self.decided = self.choice + 2  # its sweep count can be read back
        self.picked = self.field + self.encoder  # the field of the operation's own neuron
        self.energy = self.picked + 2  # on the monitor port
        self.integrated = self.picked + 5  # a continuous neuron's new potential and output
        self.settled = self.energy + 2  # the best state is up to date

        # Noise samples made each cycle: enough that a replica never sees one twice.
        self.fresh_samples = ceil_div(config.window, self.loop)
        self.noise_refill = ceil_div(config.window, self.fresh_samples)

    def beats(self, neurons: int) -> int:
        """Cycles for one row of a network. A shift register must always rotate fully."""
        config = self.config
        return config.beats if config.shifts_sums else ceil_div(neurons, config.lanes)

    @property
    def cycle_bits(self) -> int:
        """Holds the slowest run, which is blocks of one neuron up to the limit, or learning."""
        config = self.config
        slots = (config.sweep_max + 1) * config.replicas * config.neurons * 4 * self.loop
        slots += config.learning * config.neurons * config.window_count
        return (slots * max(config.beats, self.noise_refill)).bit_length()
