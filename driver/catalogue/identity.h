#pragma once

#include <string>

namespace eplc::driver {

/// Fails unless the folder holds a certificate of its own authority for `operator:USER`, and the key to it. Gives the
/// text of that authority's certificate.
std::string prove_identity(const std::string& keys, const std::string& user);

}  // namespace eplc::driver
