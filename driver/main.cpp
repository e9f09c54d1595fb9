#include <cstdio>

#include "driver/cli/parser/parser.h"
#include "driver/exit.h"

int main(int argc, char** argv) {
  // What host code prints then falls between the lines of results, not inside one.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return static_cast<int>(eplc::driver::exit_of([&] { eplc::driver::dispatch(argc, argv); }));
}
