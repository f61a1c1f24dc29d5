// Replays recorded cycles on a fresh core. Gives the first in which a port differs, or `count`.
// mutation.py defines PORTS, the list of those to compare.
#include <cstdint>

#include "Vtop.h"

extern "C" int replay(const int64_t* row, int count) {
    VerilatedContext context;
    Vtop core{&context};
    auto clock = [&] {
        for (int level : {0, 1}) {
            core.clk = level;
            core.eval();
        }
    };
    core.rst = 1;
    clock();
    for (int cycle = 0; cycle < count; cycle++) {
        const uint64_t ports[] = {PORTS};
        core.rst = *row++;
        core.command_valid = *row++;
        core.command_data = *row++;
        core.reply_ready = *row++;
        for (int64_t port : ports) {
            int64_t expected = *row++;
            if (expected >= 0 && expected != port) return cycle;
        }
        clock();
    }
    return count;
}
