"""The bus registers. The gateware, the C header and the exported manual all read this file."""

from enum import IntEnum, IntFlag

ADDRESS_BITS = 5  # of a byte address


class Address(IntEnum):
    ID = 0x00
    STATUS = 0x04
    IRQ_ENABLE = 0x08
    RESET = 0x0C
    COMMAND = 0x10
    REPLY = 0x14


class Flag(IntFlag):
    """The bits of STATUS and IRQ_ENABLE."""

    READY = 0x01
    REPLY = 0x02
    BUSY = 0x04
    RUNNING = 0x08
    DONE = 0x10
    FAULT = 0x20


READABLE = (Address.ID, Address.STATUS, Address.IRQ_ENABLE, Address.REPLY)
WRITABLE = (Address.STATUS, Address.IRQ_ENABLE, Address.RESET, Address.COMMAND)

ADDRESS_MEANINGS = {
    Address.ID: "the magic number over the protocol version",
    Address.STATUS: "the flags; writing 1 to DONE or FAULT clears it",
    Address.IRQ_ENABLE: "irq is high while a flag is set both here and in STATUS",
    Address.RESET: "writing 1 resets the core, and clears DONE and FAULT",
    Address.COMMAND: "sends a command or payload word",
    Address.REPLY: "takes a reply word",
}
FLAG_MEANINGS = {
    Flag.READY: "COMMAND takes a word at once",
    Flag.REPLY: "REPLY holds a word",
    Flag.BUSY: "a command is in progress",
    Flag.RUNNING: "a run is in progress",
    Flag.DONE: "a run has ended",
    Flag.FAULT: "an access has been refused",
}
