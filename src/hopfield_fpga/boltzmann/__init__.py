"""The Boltzmann machine: sampling at a fixed temperature, and learning from the samples."""
