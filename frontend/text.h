#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "ir/text.h"

namespace eplc::frontend {

/// Of ASCII letters only.
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

using ir::join;

/// Whether `name` is `full`, or what follows one of its dots: `Fix` and `fleet.Fix` both abbreviate `acme.fleet.Fix`.
bool abbreviates(std::string_view name, std::string_view full);

/// Adds `text` to a running FNV-1a hash.
std::uint64_t mix(std::uint64_t hash, std::string_view text);

}  // namespace eplc::frontend
