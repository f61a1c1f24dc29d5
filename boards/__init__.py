"""From a core to a bitstream on a board."""
