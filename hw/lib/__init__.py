"""Building blocks that know nothing of Hopfield networks."""
