"""Running jobs on a core, whether it is the model, the simulated RTL or a board."""
