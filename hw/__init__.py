"""The gateware, in Amaranth: one file for each box of the block diagram."""
