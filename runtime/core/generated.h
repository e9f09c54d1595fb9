#pragma once

#include <cstddef>

// What every generated source file needs, and no other file should include.

// Operators of one kind have one signature, whether or not a query gives them a use for all of it.
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#ifdef __clang__
// A loop over strings stays scalar.
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

namespace eplc::core {

/// A function of the C interface with `void*` for its own struct types, as a `Descriptor` holds it.
template <auto Function>
struct Erased;

template <class Result, class... Parameters, Result (*Function)(Parameters...)>
struct Erased<Function> {
  template <class... Untyped>
  static Result call(Untyped... arguments) {
    return Function(static_cast<Parameters>(arguments)...);
  }
};

}  // namespace eplc::core
