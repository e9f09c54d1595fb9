#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "driver/catalogue/options.h"
#include "frontend/survey.h"
#include "runtime/host/live/database.h"

namespace eplc::driver {

/// A statement, as its owner published it.
struct Published {
  std::int64_t id = 0;
  std::string owner;
  /// Where it stood.
  std::string file;
  std::uint32_t line = 1;
  std::string text;
  bool is_header = false;
  /// Outputs that have no name of their own are left out.
  std::vector<frontend::Declaration> declares;
  bool has_output = false;
  std::set<std::string> reads;
  std::set<std::string> changes;

  /// `rooms.epl:4`.
  std::string cite() const;
};

/// As a reader: anyone.
inline constexpr const char* kEveryone = "*";

/// A catalogue's file, read whole; docs/catalogue.md has its tables. It keeps no rules.
class Catalogue {
 public:
  using Access = host::Database::Access;

  /// Fails unless the user is who they say. Opened to be written, it keeps other writers out until it is gone.
  Catalogue(const CatalogueOptions& options, Access access);

  const std::string& path() const { return database_.path(); }
  /// Without `operator:`.
  const std::string& user() const { return user_; }

  /// In the order in which they were published.
  const std::map<std::int64_t, Published>& statements() const { return statements_; }
  /// Null if nothing has that name.
  const Published* declarer_of(const std::string& name) const;
  std::vector<std::string> names() const;
  /// Nobody else owns anything.
  bool is_users_alone() const;
  std::set<std::string> readers_of(const std::string& name) const;
  bool may_read(const std::string& reader, const std::string& name) const;

  void add(Published statement);
  void remove(std::int64_t id);
  void set_readers(const std::string& name, const std::set<std::string>& readers);
  /// Nothing reaches the file before this.
  void commit();

 private:
  void check_identity(const CatalogueOptions& options, Access access);
  void load();
  void index(const Published& statement);

  host::Database database_;
  std::string user_;
  std::map<std::int64_t, Published> statements_;
  std::multimap<std::string, std::int64_t> declarers_;
  /// By name and owner, so that a name that passes to another owner is not shared.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> readers_;
};

/// `operator:ada` and `ada` are one user.
std::string user_named(std::string_view name);

const char* name_of(frontend::NameKind kind);

}  // namespace eplc::driver
