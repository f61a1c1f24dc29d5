from block_bench import run

from hopfield_fpga import CoreConfig
from hopfield_fpga.hw.datapath.bank import Bank


def test_a_bank_subtracts_doubled_weights_and_shows_only_the_chosen_window():
    config = CoreConfig(2, window=1)
    inputs = {
        0: {"controls": {"add": 1, "up": 0}},
        1: {"controls": {"clear": 1}, "weights": 0xD2, "away": 0b01},  # 2 and -3
        2: {"controls": {}},
    }
    seen, modulus = run(Bank(config, 2), 4, inputs), 2**config.sum_bits
    assert divmod(seen["totals"][2], modulus) == (6, -4 % modulus)
    assert (seen["shares.0"][3], seen["shares.1"][3]) == (0, 6)


def test_a_paired_bank_adds_two_rows_and_copies_another_replicas_sums():
    config = CoreConfig(2, replicas=2, annealer=True, two_flips=True)
    inputs = {
        0: {"controls": {"add": 1, "up": 1, "pair": 1, "pair_up": 0}},
        1: {"controls": {"clear": 1}, "weights": 0xD2, "pair_weights": 0x1F},  # 2, -3 and -1, 1
        2: {"controls": {"address": 1, "source": 0}},
        3: {"controls": {"address": 1, "source": 1}},
    }
    seen, modulus = run(Bank(config, 2), 5, inputs), 2**config.sum_bits
    assert [divmod(totals, modulus) for totals in seen["totals"][2:]] == [(-8 % modulus, 6)] * 3
