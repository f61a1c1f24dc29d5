"""What every part needs, and none of it about networks: errors, files and progress."""
