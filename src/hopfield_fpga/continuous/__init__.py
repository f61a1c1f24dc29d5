"""The continuous Hopfield network: potentials that follow a circuit's equations."""
