#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "codegen/fragment.h"

namespace eplc::codegen {

/// A fragment to be compiled for this machine.
struct NativeJob {
  /// As in `FragmentOptions`.
  std::string name;
  Fragment text;
  /// The paths of the `--host` headers.
  std::vector<std::string> host_headers;
  /// The text of those that are not on disk, by path.
  std::map<std::string, std::string> made_headers;
  /// Without, it compiles in a quarter of the time and runs many times slower.
  bool optimize = true;
  /// A command such as `g++ -O1`, to run in place of the Clang in this process. It does not see host headers.
  std::string compiler;
};

/// The user's host code or machine is at fault, not the generated text.
struct ToolchainError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The bytes of its shared library, for another process to load.
std::string library_of(const NativeJob& job);

/// A fragment in this process, where it stays.
class NativeFragment {
 public:
  /// Compiles with Clang, unless the user's cache has the result.
  explicit NativeFragment(const NativeJob& job);

  /// The `extern "C"` function whose name is the fragment's and then `suffix`.
  template <class Function>
  Function* function(const std::string& suffix) const {
    return reinterpret_cast<Function*>(symbol(name_ + suffix));
  }

 private:
  void* symbol(const std::string& name) const;

  std::string name_;
  void* library_;
};

}  // namespace eplc::codegen
