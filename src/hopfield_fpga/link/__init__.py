"""The host side of the serial link."""
