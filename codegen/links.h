#pragma once

#include <string>

#include "codegen/interface.h"
#include "codegen/program.h"

namespace eplc::codegen {

/// Declares the fragment's ends of its links, fills in `Program::link`, and returns the member functions behind them.
/// It comes after the operators.
std::string print_links(Program& program);

/// The C functions of its links.
std::vector<CFunction> print_link_interface(const Program& program);

/// The statements that declare the descriptor's `LinkInfo links`; empty without links.
std::string print_link_info(const Program& program);

// What the printers of links share.

/// The receiving half of `print_links`.
Lines print_inbox(Program& program);

/// The lanes of all incoming links are merged, so they are saved together, under this.
std::uint64_t inbox_id(const Links& links);

/// The member that sends on `links.out[n]`.
std::string uplink_name(std::size_t n);

/// A statement for each uplink, in which `{0}` is its member.
std::string for_uplinks(const Links& links, std::string_view statement);

/// Whether it needs the member `turn`.
bool takes_turns(const Program& program);

/// Whether it may stop waiting for a sender, or gain one.
bool is_open_ended(const Links& links);

/// The coder of the channel on which a node says how many devices behind it are silent.
inline constexpr std::string_view kSilenceCoder = "link::Channel<Single<link::PlainColumn<Int>>>";

}  // namespace eplc::codegen
