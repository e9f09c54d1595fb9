#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/host/arena.h"

// How text names the value of a `file` field: by a path within one folder, or as `data:;base64,` and its bytes.
namespace eplc::host {

inline constexpr std::size_t kLargestPayloadFile = std::size_t{16} << 20;

/// `text`, and then the bytes in base64.
std::string to_base64(std::string_view bytes, std::string text);

bool reads_files(Inputs inputs);

/// Puts the bytes of each file that an event names in the place of the name. Throws `TextFault`, at `row` or within it.
void load_files(Fields fields, char* event, const std::string& folder, std::string_view row, Arena& memory);

/// Throws `Error` unless files can be saved there.
void make_files_folder(const std::string& folder);

/// The path under which the bytes are now saved in `folder`, which they alone decide. Without a folder, or if saving
/// fails, it is the bytes themselves.
std::string name_file(std::string_view bytes, const std::string& folder);

}  // namespace eplc::host
