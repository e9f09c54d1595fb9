#pragma once

#include <clang/AST/Type.h>

#include <optional>
#include <string>
#include <vector>

#include "frontend/host_library.h"
#include "ir/host.h"

// C++ types as queries see them. An unsigned integer is the next wider signed one, and an enum is its number.
namespace eplc::frontend {

/// A number, a `bool`, a string or a `std::vector` of these, by value or by const reference.
std::optional<ir::HostValue> parameter_value(clang::QualType type, const clang::ASTContext& context);

/// Those, a `std::array` of them, or any of these in a `std::optional`.
std::optional<ir::HostValue> result_value(clang::QualType type, const clang::ASTContext& context);

/// Whether a value of `type` is a `std::string` or a `std::vector`, optional or not.
bool owns_heap_memory(clang::QualType type);

/// `E`, for `std::vector<E>` or `std::optional<E>` where it is a struct.
const clang::CXXRecordDecl* produced_struct(clang::QualType type);

/// The public members, inherited ones first, but for those that no query type can hold.
std::vector<HostField> fields_of(const clang::CXXRecordDecl& record);

/// An operator's payload, or with `in_list` the items of its window. `left_out` gets a member that no column can hold.
std::optional<HostField> payload_of(clang::QualType type, bool in_list, const clang::ASTContext& context,
                                    std::string& left_out);

/// Whether the bytes of an object hold an address.
bool holds_address(clang::QualType type);

}  // namespace eplc::frontend
