"""What each bus keeps to, with any core behind it and a manager that keeps its own rules."""

from amaranth import Cat, Signal
from formal.prover import Claims, implies

from hopfield_fpga.hw.bus.axi4lite import Axi4Lite
from hopfield_fpga.hw.bus.wishbone import Wishbone
from hopfield_fpga.hw.lib.verilog import flat_ports, to_verilog


class BusClaims(Claims):
    def __init__(self, bridge, prefix):
        ports = list(flat_ports(bridge))
        inputs = {name: len(value) for name, member, value in ports if member.flow.name == "In"}
        super().__init__(to_verilog(bridge, "dut"), inputs)
        self._port = {
            name.removeprefix(prefix): self.free[name] if name in inputs else self.tap(name, len(v))
            for name, _, v in ports
        }

    def _kept(self, waiting, *names):
        values = Cat(self._port[name] for name in names)
        return implies(self.past(waiting), values == self.past(values))

    def _words_move_once(self, written, read):
        """A word passes to or from the core only in the cycle before an access is answered."""
        for stream, answered in (("command", written), ("reply", read)):
            moved = self._port[f"core_{stream}_valid"] & self._port[f"core_{stream}_ready"]
            yield implies(self.past(moved), answered & ~moved)

    def _prompt(self, waiting, cycles):
        """Unless the core is between words, nothing waits for longer than this."""
        names = ("core_running", "core_command_ready", "core_reply_valid")
        waited = waiting & Cat(self._port[name] for name in names).any()
        yield ~Cat(self.past(waited, n) for n in range(cycles + 1)).all()


class WishboneClaims(BusClaims):
    def __init__(self):
        super().__init__(Wishbone(), "wb_")
        self._asked = self._port["cyc_i"] & self._port["stb_i"]
        self._answered = self._port["ack_o"] | self._port["err_o"]

    def manager(self):
        held = ("cyc_i", "stb_i", "we_i", "adr_i", "sel_i", "dat_i")
        yield self._kept(self._asked & ~self._answered, *held)

    def wishbone(self):
        ack, writing = self._port["ack_o"], self._port["we_i"]
        yield ~(ack & self._port["err_o"])
        yield implies(self._answered, self._asked & self.past(self._asked & ~self._answered))
        yield from self._words_move_once(ack & writing, ack & ~writing)
        yield from self._prompt(self._asked & ~self._answered, 1)


class AxiClaims(BusClaims):
    def __init__(self):
        super().__init__(Axi4Lite(), "s_axil_")

    def _stalled(self, channel):
        return self._port[f"{channel}valid"] & ~self._port[f"{channel}ready"]

    def _moves(self, channel):
        return self._port[f"{channel}valid"] & self._port[f"{channel}ready"]

    def manager(self):
        yield self._kept(self._stalled("aw"), "awvalid", "awaddr")
        yield self._kept(self._stalled("w"), "wvalid", "wdata", "wstrb")
        yield self._kept(self._stalled("ar"), "arvalid", "araddr")

    def axi4lite(self):
        port = self._port
        yield self._kept(self._stalled("b"), "bvalid", "bresp")
        yield self._kept(self._stalled("r"), "rvalid", "rdata", "rresp")
        for request, response in (("aw", "b"), ("w", "b"), ("ar", "r")):
            owed = Signal(2)
            self.m.d.sync += owed.eq(owed + self._moves(request) - self._moves(response))
            yield owed == port[f"{response}valid"]  # one response to each request, at once
        yield from self._words_move_once(self._moves("w"), self._moves("ar"))
        asked = port["awvalid"] & port["wvalid"] | port["arvalid"]
        yield from self._prompt(asked & ~port["bvalid"] & ~port["rvalid"], 3)
