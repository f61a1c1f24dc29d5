from hopfield_fpga.cli import program

program()
