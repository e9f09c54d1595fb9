#pragma once

#include <functional>
#include <string>

#include "codegen/site.h"

// The ends of links that carry batches of columns. They have the functions of the ends of other links.
namespace eplc::codegen {

inline constexpr std::string_view kColumnUplink = "host::bulk::ColumnUplink";

/// The statement that starts the member `uplink`, which sends to `out`.
std::string start_column_uplink(Program& program, const LinkEnd& end, std::string_view uplink, std::string_view out);

/// Whether its only input is such a link.
bool receives_columns(const Links& links);

/// Whether it is the `Receive` of such a link, and its rows come a chunk at a time: there is one channel, whose
/// deliveries are single rows with no order to keep.
bool takes_chunks(const Program& program, ir::NodeId id);

/// Defines `deliver_NAME`, for one record.
void print_column_receive(const Site& site, const ir::Receive& receive);

/// Declares the member `inbox`, and gives the functions by which it delivers.
Lines print_column_inbox(Program& program);

/// Calls `add(comment, result, verb, parameters, body)` for each C function that only such links have.
using AddFunction =
    std::function<void(std::string, std::string_view, std::string_view, const Lines&, const std::string&)>;
void add_column_functions(const Links& links, const AddFunction& add);

}  // namespace eplc::codegen
