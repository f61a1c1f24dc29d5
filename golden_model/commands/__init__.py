"""What the host's commands do. The `decoder` takes each, then the `loader` or the `reporter`."""
