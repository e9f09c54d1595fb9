#pragma once

#include <string>
#include <string_view>

#include "codegen/fragment.h"
#include "codegen/site.h"

// What the codec of a link adds to a fragment.
namespace eplc::codegen {

/// Declares what the coder of a channel with rows of `type` needs, and gives the coder's type.
std::string declare_coder_type(const Site& site, const RowType& type, const placement::Coding& coding);

/// The initialiser of a `link::Terms`. It `rejoins` if its senders come and go, each with a start time of its own.
std::string print_terms(std::uint64_t plan, const LinkEnd& end, bool rejoins = false);

/// `link::Sender<244>`.
std::string sender_type(const LinkEnd& end);

}  // namespace eplc::codegen
