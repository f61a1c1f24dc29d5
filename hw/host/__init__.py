"""The blocks that take the host's commands and answer them."""
