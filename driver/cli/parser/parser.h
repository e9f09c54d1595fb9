#pragma once

namespace eplc::driver {

/// Runs the command that the arguments name, or prints the help that they ask for.
void dispatch(int argc, char** argv);

}  // namespace eplc::driver
