"""The board side of the serial link, and the design that joins it to a core."""
