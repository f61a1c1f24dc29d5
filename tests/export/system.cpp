// Stands in for a processor: the C example's accesses become bus cycles on the Verilated core.
#include <cstdint>
#include <cstdlib>

#include "Vtop.h"

static Vtop* top;

static void cycle() {
    static int cycles;
    if (++cycles > 1000000) std::exit(3);
    for (int level : {0, 1}) {
        top->clk = level;
        top->eval();
    }
}

#ifdef ON_WISHBONE
static uint32_t transfer(bool write, unsigned offset, uint32_t word) {
    top->wb_cyc_i = top->wb_stb_i = 1;
    top->wb_we_i = write;
    top->wb_adr_i = offset;
    top->wb_sel_i = 0xF;
    top->wb_dat_i = word;
    do {
        cycle();
        if (top->wb_err_o) std::exit(2);
    } while (!top->wb_ack_o);
    word = top->wb_dat_o;
    cycle();
    top->wb_cyc_i = top->wb_stb_i = 0;
    return word;
}

#define ON_WISHBONE_READ(base, offset) transfer(false, offset, 0)
#define ON_WISHBONE_WRITE(base, offset, word) transfer(true, offset, word)
#else
static uint32_t transfer(bool write, unsigned offset, uint32_t word) {
    top->s_axil_awvalid = top->s_axil_wvalid = write;
    top->s_axil_arvalid = !write;
    top->s_axil_awaddr = top->s_axil_araddr = offset;
    top->s_axil_wstrb = 0xF;
    top->s_axil_wdata = word;
    top->s_axil_bready = top->s_axil_rready = 1;
    while (!(write ? top->s_axil_wready : top->s_axil_arready)) cycle();
    cycle();
    top->s_axil_awvalid = top->s_axil_wvalid = top->s_axil_arvalid = 0;
    while (!(write ? top->s_axil_bvalid : top->s_axil_rvalid)) cycle();
    if (write ? top->s_axil_bresp : top->s_axil_rresp) std::exit(2);
    word = top->s_axil_rdata;
    cycle();
    return word;
}

#define ON_AXI4LITE_READ(base, offset) transfer(false, offset, 0)
#define ON_AXI4LITE_WRITE(base, offset, word) transfer(true, offset, word)
#endif

#define main example
#include "hopfield_example.c"
#undef main

int main() {
    Vtop core;
    top = &core;
    core.rst = 1;
    cycle();
    core.rst = 0;
    return example();
}
