"""Tuning for the CPU that runs the model. None of it is part of the specification."""
