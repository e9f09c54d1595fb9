// Any text as the measurements of `eplc calibrate`.
#include "driver/calibrate/power_log.h"
#include "tests/fuzz/target.h"

void eplc::fuzz::test(std::string_view input) {
  accepts([&] { driver::read_power_log(write_file("power.csv", input), 3); });
}
