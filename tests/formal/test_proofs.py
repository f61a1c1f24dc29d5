from functools import partial

import pytest
from formal.annealer_claims import (
    ChangeClaims,
    ChoiceClaims,
    FlipClaims,
    PairClaims,
    RankClaims,
)
from formal.bus_claims import AxiClaims, WishboneClaims
from formal.core_claims import CoreClaims
from formal.prover import Proof

from hopfield_fpga import CoreConfig

small = partial(
    CoreConfig,
    **{"weight_bits": 2, "bias_bits": 2, "replicas": 2, "pipeline": "short", "sweep_bits": 4},
    **dict.fromkeys(("noise", "random_order", "inputs", "readback"), False),
    trace_depth=0,
)
PAIR = partial(CoreClaims, small(neurons=2, window=1))
TRIO = partial(CoreClaims, small(neurons=3, window=2))  # its second window is half empty

LONGEST_RUN = 150  # cycles, in which a fault must show

# With the controllers cut away, the datapath gets any operations that `operations` allows.
ANY = ("pipeline.op1_*",)
# With these cut away, the controllers get any verdicts, and runs of any length.
ANY_FIELDS = ("fields.window__pulls__*", "sweeps.controllers__0__at_limit")
ALL_WANT = "comparators.verdict__wants 1"
BASE = ("operations", "ranges")
SUMS = (*BASE, "accumulators", "states")
ENERGY = (*BASE, "symmetric", "fields", "diagonal")
CORE = [
    Proof("operations", "bounded", 64, "parallel.recompute 0", (), ANY_FIELDS),
    Proof("ranges", "induction", 4, "loader.weights__data 2"),
    Proof("accumulators", "induction", 4, "accumulators.bank0.carry 0", BASE, ANY),
    Proof("states", "induction", 8, "states.same 0", BASE, ANY),
    Proof("fields", "induction", 10, "accumulators.sums__0 0", SUMS, ANY),
    Proof("wants", "induction", 9, ALL_WANT, SUMS, ANY),
    Proof("descent", "induction", 3, ALL_WANT, (*BASE, "symmetric", "wants"), ANY),
]
# The solver needs minutes to add up the energy of three neurons.
PAIR_ONLY = [
    Proof("diagonal", "induction", 4, "weight_ram.diagonal_ram_write_data 0"),
    Proof("energy", "induction", 10, "energy.rest 0", ENERGY, ANY, ("energy.picked",)),
    Proof("at_rest", "induction", 2, "energy.rest 0", (*SUMS, "energy"), ANY),
    Proof("streams", "pdr", 1, "reporter.reply__ready 1", (), ANY),
]
STEADY = ("no_reset",)
ANNEALER = {
    ChoiceClaims: Proof("choice", "induction", 6, "at_least3 0", STEADY),
    PairClaims: Proof("pairs", "induction", 12, "bank0.pair_down 0", (*STEADY, "lawful_rows")),
    ChangeClaims: Proof("change", "bounded", 40, "between 0", STEADY),
    RankClaims: Proof("ranks", "bounded", 100, "restart 0", STEADY),
    FlipClaims: Proof("once", "bounded", 150, "ranking.ranks__window 0", STEADY),
}
PROOFS = {
    **{proof.claim: (claims, proof) for claims, proof in ANNEALER.items()},
    **{proof.claim: (PAIR, proof) for proof in CORE + PAIR_ONLY},
    "wishbone": (WishboneClaims, Proof("wishbone", "pdr", 1, "active 1", ("manager",))),
    "axi4lite": (AxiClaims, Proof("axi4lite", "pdr", 1, "s_axil_awready 1", ("manager",))),
}


@pytest.mark.parametrize("name", PROOFS)
def test_the_claim_is_proved(name, tmp_path):
    claims, proof = PROOFS[name]
    assert claims().verdict(proof, tmp_path).outcome == "PASS"


@pytest.mark.parametrize("name", PROOFS)
def test_the_claim_fails_with_a_fault_and_only_then(name, tmp_path):
    claims, proof = PROOFS[name]
    broken = claims().verdict(proof.control(LONGEST_RUN), tmp_path, broken=True)
    assert broken.outcome == "FAIL"
    assert claims().verdict(proof.control(broken.cycles), tmp_path).outcome == "PASS"


@pytest.mark.slow
@pytest.mark.parametrize("proof", CORE, ids=lambda proof: proof.claim)
def test_the_claim_is_proved_for_three_neurons(proof, tmp_path):
    assert TRIO().verdict(proof, tmp_path).outcome == "PASS"


def test_an_overflow_is_caught(tmp_path, monkeypatch):
    claims, proof = PROOFS["accumulators"]
    with monkeypatch.context() as patch:
        patch.setattr(CoreConfig, "sum_bits", 2)
        narrow = claims().verdict(proof.control(LONGEST_RUN), tmp_path)
    assert narrow.outcome == "FAIL"
    assert claims().verdict(proof.control(narrow.cycles), tmp_path).outcome == "PASS"
