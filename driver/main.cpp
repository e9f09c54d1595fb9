#include "driver/commands.h"
#include "driver/exit.h"

int main(int argc, char** argv) {
  return static_cast<int>(eplc::driver::exit_of([&] { eplc::driver::dispatch(argc, argv); }));
}
