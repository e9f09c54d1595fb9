#pragma once

#include <map>
#include <string>

namespace eplc::driver {

/// By stream, the `create schema` statements that declare it.
using KeptSchemas = std::map<std::string, std::string>;

KeptSchemas kept_schemas(const std::string& history);

}  // namespace eplc::driver
