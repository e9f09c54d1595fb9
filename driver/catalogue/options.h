#pragma once

#include <string>

namespace eplc::driver {

struct Command;

struct CatalogueOptions {
  /// Empty if there is no catalogue.
  std::string file;
  /// Who acts, with or without `operator:`; and the folder whose certificate proves it, if any.
  std::string user = "admin";
  std::string keys;
};

/// `--catalogue`, `--as` and `--keys`, for a command that reads queries.
void add_catalogue(Command& command, CatalogueOptions& options);

}  // namespace eplc::driver
