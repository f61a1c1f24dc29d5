"""A core as a folder of Verilog, C and a testbench, for use with no Python."""
