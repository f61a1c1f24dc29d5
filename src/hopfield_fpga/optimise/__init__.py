"""The core as an Ising machine: read a problem, encode it, anneal, decode and check."""
