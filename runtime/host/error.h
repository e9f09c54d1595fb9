#pragma once

#include <stdexcept>

namespace eplc::host {

/// The user's data or machine is at fault: exit status 1.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An `Error` at a place in a file. The message is a whole diagnostic, from `file:line:column: error:` on.
struct InputError : Error {
  using Error::Error;
};

/// The command line is at fault: exit status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace eplc::host
