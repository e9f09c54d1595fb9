#pragma once

#include <string>

#include "codegen/project/files.h"

namespace eplc::codegen {

/// A template of targets/project/, with `@WORD@` replaced by its entry in `words`. The lines between `@IF WORD@` and
/// `@END@` are left out if that is empty. A node's name is a plain word, and no other text of the user's is put in.
std::string fill_template(const std::string& name, const Files& words);

}  // namespace eplc::codegen
