from functools import partial

import pytest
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

# With the controllers cut away, the datapath gets any operations that `operations` allows.
ANY = ("pipeline.op1_*",)
BASE = ("operations", "ranges")
SUMS = (*BASE, "accumulators", "states")
ENERGY = (*BASE, "symmetric", "fields", "diagonal")
CORE = [
    Proof(
        "operations", "bounded", 64, "stepper.rebuild 0", (), ("fields.pull*", "sweeps.at_limit")
    ),
    Proof("ranges", "induction", 4, "loader.load_data 2"),
    Proof("accumulators", "induction", 4, "accumulators.bank0.carry 0", BASE, ANY),
    Proof("states", "induction", 8, "fields.same 0", BASE, ANY),
    Proof("fields", "induction", 10, "fields.sum 0", SUMS, ANY),
    Proof("wants", "induction", 9, "comparators.wants 1", SUMS, ANY),
    Proof("descent", "induction", 3, "comparators.wants 1", (*BASE, "symmetric", "wants"), ANY),
]
# The solver needs minutes to add up the energy of three neurons.
PAIR_ONLY = [
    Proof("diagonal", "induction", 4, "weightram.own_weight 0"),
    Proof("energy", "induction", 10, "monitor.rest 0", ENERGY, (*ANY, "monitor.picked")),
    Proof("at_rest", "induction", 2, "monitor.rest 0", (*SUMS, "energy"), ANY),
    Proof("streams", "pdr", 1, "reporter.reply__ready 1", (), ANY),
]
PROOFS = {
    **{proof.claim: (PAIR, proof) for proof in CORE + PAIR_ONLY},
    "wishbone": (WishboneClaims, Proof("wishbone", "pdr", 1, "active 1", ("manager",))),
    "axi4lite": (AxiClaims, Proof("axi4lite", "pdr", 1, "s_axil_awready 1", ("manager",))),
}


@pytest.mark.parametrize("name", PROOFS)
def test_the_claim_is_proved(name, tmp_path):
    claims, proof = PROOFS[name]
    assert claims().verdict(proof, tmp_path) == "PASS"


@pytest.mark.parametrize("name", PROOFS)
def test_the_claim_fails_on_a_broken_design(name, tmp_path):
    claims, proof = PROOFS[name]
    assert claims().verdict(proof, tmp_path, broken=True) == "FAIL"


@pytest.mark.slow
@pytest.mark.parametrize("proof", CORE, ids=lambda proof: proof.claim)
def test_the_claim_is_proved_for_three_neurons(proof, tmp_path):
    assert TRIO().verdict(proof, tmp_path) == "PASS"


def test_an_overflow_is_caught(tmp_path, monkeypatch):
    monkeypatch.setattr(CoreConfig, "sum_bits", 2)
    claims, proof = PROOFS["accumulators"]
    assert claims().verdict(proof._replace(method="bounded", depth=40), tmp_path) == "FAIL"
