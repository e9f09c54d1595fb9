#include "driver/exit.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstring>
#include <new>
#include <system_error>

#include "codegen/toolchain/native.h"
#include "runtime/host/error.h"

namespace eplc::driver {
namespace {

Exit complain(Exit status, std::string_view message) {
  // Unlike `fmt::print`, this does not throw if standard error is closed.
  if (!message.empty()) std::fputs(fmt::format("eplc: error: {}\n", message).c_str(), stderr);
  return status;
}

}  // namespace

Exit exit_of(const std::function<void()>& command) {
  try {
    command();
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return Exit::done;
    return complain(Exit::fault, fmt::format("cannot write the output: {}", std::strerror(errno)));
  } catch (const Failure& failure) {
    return complain(failure.status, failure.what());
  } catch (const host::InputError& error) {
    std::fputs(error.what(), stderr);
    return Exit::fault;
  } catch (const host::Error& error) {
    return complain(Exit::fault, error.what());
  } catch (const host::UsageError& error) {
    return complain(Exit::usage, error.what());
  } catch (const codegen::ToolchainError& error) {
    return complain(Exit::fault, error.what());
  } catch (const std::system_error& error) {
    return complain(Exit::fault, error.what());
  } catch (const std::bad_alloc&) {
    return complain(Exit::fault, "out of memory");
  } catch (const std::exception& error) {
    return complain(Exit::bug, fmt::format("a fault in eplc itself; please report it: {}", error.what()));
  }
}

}  // namespace eplc::driver
