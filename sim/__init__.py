"""Simulators: the cycle-by-cycle bench, and Verilated designs as shared libraries."""
