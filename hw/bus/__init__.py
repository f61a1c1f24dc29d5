"""Bridges from a processor's bus to the core's two streams."""
