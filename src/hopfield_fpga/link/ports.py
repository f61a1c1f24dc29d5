"""Finding and opening serial ports."""

import errno
import os
from contextlib import suppress

from serial import Serial, SerialException
from serial.tools.list_ports import comports
from serial.tools.list_ports_common import ListPortInfo

from hopfield_fpga.link.frames import BAUDS
from hopfield_fpga.support.errors import CheckFailed

# The USB ids of the known boards' bridges. No other port is ever written to unasked.
FT2232H, FT4232H, FT231X = (0x0403, 0x6010), (0x0403, 0x6011), (0x0403, 0x6015)
ICELINK = (0x1D50, 0x602B)
BRIDGES = (FT2232H, FT4232H, FT231X, ICELINK)

DENIED = (
    "permission denied. Join the group that owns it "
    "(on Debian and Ubuntu: sudo usermod -aG dialout $USER), then log in again"
)
ADVICE = {
    errno.EACCES: DENIED,
    errno.ENOENT: "there is no such port. Is the board plugged in? `hopfield doctor` lists ports",
    **dict.fromkeys((errno.EAGAIN, errno.EBUSY), "another program is using it; close that first"),
}


def bridge_ports() -> list[str]:
    """The ports that may lead to a board. A bridge's first channel of several programs the FPGA."""
    return [
        port.device
        for port in sorted(comports(), reverse=True)
        if (port.vid, port.pid) in BRIDGES
        and not ((port.vid, port.pid) in (FT2232H, FT4232H) and _is_first_channel(port))
    ]


def _is_first_channel(port: ListPortInfo) -> bool:
    """Each system gives an FTDI channel's number in another place."""
    if ":" in (port.location or ""):  # Linux ends the location with the USB interface
        return str(port.location).endswith(".0")
    if port.device.startswith("/dev/cu."):  # macOS: Apple's driver counts from 0, FTDI's from A
        return port.device.endswith(("0", "A"))
    return (port.serial_number or "").endswith("A")  # FTDI's Windows driver adds a letter


def open_port(name: str) -> Serial:
    try:
        port = Serial(os.fspath(name), min(BAUDS), exclusive=True)
    except (SerialException, ValueError) as error:
        advice = ADVICE.get(getattr(error, "errno", 0), f"it is not a usable serial port ({error})")
        raise CheckFailed(f"cannot open {name}: {advice}") from None
    # An FTDI bridge otherwise holds each short answer back for 16 ms. Only Linux offers this.
    with suppress(AttributeError, NotImplementedError, ValueError):
        port.set_low_latency_mode(True)
    return port
