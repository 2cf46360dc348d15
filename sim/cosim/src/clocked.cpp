// Clocks the harness under Verilator, from a seeded random start.
#include "Vharness.h"
#include "verilated.h"

// Older versions of Verilator link against this.
double sc_time_stamp() { return 0; }

int main() {
    Verilated::randReset(2);
    Verilated::randSeed(1);
    Vharness harness;
    harness.clock = 0;
    while (!Verilated::gotFinish()) {
        harness.eval();
        harness.clock = !harness.clock;
    }
    return 0;
}
