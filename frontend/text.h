#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace eplc::frontend {

/// Of ASCII letters only.
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// Whether `name` is `full`, or what follows one of its dots: `Fix` and `fleet.Fix` both abbreviate `acme.fleet.Fix`.
bool abbreviates(std::string_view name, std::string_view full);

/// Adds `text` to a running FNV-1a hash.
std::uint64_t mix(std::uint64_t hash, std::string_view text);

}  // namespace eplc::frontend
