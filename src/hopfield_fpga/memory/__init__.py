"""The associative memory: patterns in, a trained network, and what cues recall."""
