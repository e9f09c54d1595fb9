#pragma once

#include <dlfcn.h>

#include <string>

#include "runtime/host/error.h"

namespace eplc::host {

/// A shared library that is loaded when it is first needed. So a node cross-compiles without the target's copy, and one
/// that does not use it never maps it. Each user declares the few functions that it calls, as members:
///
///     struct Zlib : Library { EPLC_IMPORT(const char*, zlibVersion, ()); };
///
/// A unit test holds those declarations against the library's own header.
class Library {
 public:
  Library(const char* file, const char* package) : handle_(dlopen(file, RTLD_NOW)) {
    if (handle_ == nullptr) throw Error(std::string(dlerror()) + "; install " + package);
  }

 protected:
  void* find(const char* name) const {
    if (void* symbol = dlsym(handle_, name)) return symbol;
    throw Error(dlerror());
  }

 private:
  void* handle_;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration.
#ifdef EPLC_CHECK_IMPORTS
#define EPLC_IMPORTED_TYPE(Result, name, parameters) decltype(&::name)
#else
#define EPLC_IMPORTED_TYPE(Result, name, parameters) Result(*) parameters
#endif
#define EPLC_IMPORT(Result, name, parameters) \
  Result(*name) parameters = reinterpret_cast<EPLC_IMPORTED_TYPE(Result, name, parameters)>(find(#name))
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace eplc::host
