"""The specification of the core: bit-exact, cycle-accurate, and free of Amaranth."""
