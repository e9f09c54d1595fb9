#pragma once

#include <memory>
#include <string>

#include "runtime/host/source.h"
#include "runtime/host/text/text_file.h"

namespace eplc::host {

/// The events of a host function as JSON Lines. An exception from it becomes an `Error`.
TextFile text_of(std::shared_ptr<Source> source, const std::string& name);

}  // namespace eplc::host
