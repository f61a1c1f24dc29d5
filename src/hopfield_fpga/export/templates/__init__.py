"""One Jinja template for each file of the folder, and the parts of the testbench."""
