#pragma once

#include <optional>
#include <string>

namespace clang {
class Decl;
}

// Linking this file teaches Clang our attributes.
namespace eplc::frontend {

/// `[[eplc::cost(120)]]`: instructions per call.
std::optional<double> stated_cost(const clang::Decl& declaration);

/// `[[eplc::target("phone")]]`.
std::optional<std::string> stated_target(const clang::Decl& declaration);

}  // namespace eplc::frontend
