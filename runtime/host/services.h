#pragma once

#include "runtime/core/services.h"

namespace eplc::host {

/// Numbers to and from text, on the standard library alone. For `eplc_config::services`.
const eplc_services* services_without_regexp();

/// Those and regular expressions. It is defined in `services_regexp.cpp`, which needs RE2.
const eplc_services* services();

}  // namespace eplc::host
