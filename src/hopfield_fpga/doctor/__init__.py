"""Checks of the installation, and of a flashed board."""
