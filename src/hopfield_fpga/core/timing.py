"""The pipeline's timetable, which the gateware is built to and the model counts by."""

from hopfield_fpga.core.config import WORD_BITS, CoreConfig, ceil_div
from hopfield_fpga.core.noise_table import SAMPLES_PER_STATE


class Timing:
    """The cycle in which an operation is at each stage, if a controller offers it in cycle 0.

    On a folded core each further beat of the row adds one cycle, from `issue` on.
    """

    DECODE = 2  # from accepting a command to starting it
    NOISE_TO_PRODUCT = 3  # from a generator state to the multiplier, which reads the temperature
    NOISE_TO_WINDOW = 6  # from a generator state to the comparators
    NOISE_TO_LANE = 12  # the same for the annealer, which scales each sample for its lane

    def __init__(self, config: CoreConfig) -> None:
        self.config = config
        deep = int(config.deep)
        # With the annealer a wide window spans the chip. What goes to all its lanes needs a cycle.
        self.travel = int(config.annealer and config.window >= WORD_BITS)
        self.offered = 0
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

        # A block must often act on an operation ahead of the stages above, or just after them.
        # In a deep pipeline a memory's word passes a register, and so is asked for earlier.
        self.row_read = self.row - 1  # a one-bit core finds the lane of the diagonal
        self.bank_address = self.row - deep  # the address and `clear` leave for the banks
        self.bank_sign = self.bank_address - 1  # `add`, `up` and `half` leave for the banks
        self.bank_select = self.bank_sign + config.shifts_sums  # the window's banks are chosen
        self.gathering = self.gathered - 1  # the window's sums are at their last register
        self.state_read = self.gathered - 2 - config.annealer
        self.visit_read = self.gathered - 2 - self.travel
        self.cue = self.gathered - 2 if config.inputs else self.field  # the window's cue bits
        self.cue_read = self.cue - 1 - deep - self.travel
        self.clamp_read = self.field - 1 - deep - self.travel
        self.bias = self.gathered - config.inputs  # an external input takes a cycle to add
        self.bias_read = self.bias - 1 - 2 * deep
        self.tallied = self.want + 1  # whether any neuron of the window wants to flip
        self.hebb = self.field + 2  # the window's new weights, before they saturate
        self.count_read = self.choice - 1 - 2 * deep  # the replica's count of sweeps
        self.order_read = self.choice - 2  # the replica's place in its random order
        self.choosing = self.choice - 1  # where the sweep goes on if no neuron flips
        self.planned = self.choice + 1  # the replica's next operation is stored
        self.diagonal_read = self.picked - 2 - deep
        self.potential_read = self.picked - 2
        self.picking = self.picked - 1  # the diagonal weight is at the energy monitor
        self.change = self.picked + 1  # the change of energy is known
        self.ranked = self.energy + 1  # the energy has been compared with the best
        self.recorded = self.planned + 1  # the annealer's decisions are written to the states

        # Noise samples made each cycle: enough that a replica never sees one twice.
        self.fresh_samples = ceil_div(config.window, self.loop)
        self.noise_refill = ceil_div(config.window, self.fresh_samples)
        self.generators = ceil_div(self.fresh_samples, SAMPLES_PER_STATE)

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
