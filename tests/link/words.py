"""Words to put through the link's codes."""

import numpy as np
from hypothesis import strategies as st


def stretches(longest):
    """Words in runs, each with its own share of non-zero pairs and its own values for them."""
    values = st.sets(st.integers(1, 3), min_size=1).map(sorted)
    run = st.tuples(st.integers(1, longest), st.sampled_from([0, 0.003, 0.06, 0.15, 1]), values)

    def words(runs):
        rng = np.random.default_rng(0)
        pairs = [rng.choice(v, (n, 16)) * (rng.random((n, 16)) < p) for n, p, v in runs]
        return (np.concatenate(pairs) << np.arange(0, 32, 2)).sum(axis=1).astype(np.uint32)

    return st.lists(run, min_size=1, max_size=4).map(words)
