// Stands in for a processor: the C example's accesses become Wishbone cycles on the Verilated core.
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
#define main example
#include "hopfield_example.c"
#undef main

int main() {
    Vtop core;
    top = &core;
    core.wb_cyc_i = 0;
    core.rst = 1;
    cycle();
    core.rst = 0;
    return example();
}
