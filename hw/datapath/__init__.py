"""The blocks that an operation passes: from the weights to the neurons that want to flip."""
