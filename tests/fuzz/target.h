#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdio>
#include <cstdlib>
#include <source_location>
#include <string>
#include <string_view>

#include "runtime/host/error.h"

// What the fuzz targets share. Each defines `eplc::fuzz::test`.
namespace eplc::fuzz {

/// May throw nothing: a refusal that is right is caught with `accepts`.
void test(std::string_view input);

inline void require(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: this does not hold\n", where.file_name(), where.line());
  std::abort();
}

/// False if `read` refuses its input with the kind of exception that users see as a message.
template <class Refusal = host::Error, class Read>
bool accepts(Read read) try {
  read();
  return true;
} catch (const Refusal&) {
  return false;
}

inline FuzzedDataProvider choices(std::string_view input) {
  return {reinterpret_cast<const std::uint8_t*>(input.data()), input.size()};
}

/// Takes the text before the first `separator` off `rest`.
inline std::string take_part(std::string_view& rest, char separator) {
  std::string part(rest.substr(0, rest.find(separator)));
  rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  return part;
}

/// This process's own, which goes when it ends.
const std::string& scratch_folder();

/// Writes a file there, and returns its path.
std::string write_file(const std::string& name, std::string_view contents);

}  // namespace eplc::fuzz
