// Any cells in the tables of a catalogue. It opens or is refused, and a name is read only by its owner and readers.
#include <array>
#include <filesystem>

#include "driver/catalogue/records.h"
#include "driver/exit.h"
#include "tests/fuzz/target.h"

namespace eplc::fuzz {
namespace {

using driver::Catalogue;

/// Few values, so that rows often refer to each other.
std::string any_row(int columns, FuzzedDataProvider& data) {
  std::string row;
  for (int n = 0; n < columns; ++n) {
    row += n > 0 ? ", " : "";
    row += data.PickValueInArray({"1", "2", "0", "NULL", "'ada'", "'bo'", "'*'", "'S'", "'primitive'", "'output'", "-1",
                                  "1e99", "x'00ff'", "''"});
  }
  return row;
}

void fill(const std::string& path, FuzzedDataProvider& data) {
  static constexpr std::array<std::pair<const char*, int>, 5> kTables{
      {{"statements", 7}, {"names", 4}, {"fields", 4}, {"uses", 3}, {"shares", 3}}};
  const host::Database database(path);
  database.run("PRAGMA synchronous = OFF");
  while (data.remaining_bytes() > 0) {
    const auto [table, columns] = data.PickValueInArray(kTables);
    accepts([&] { database.run("INSERT INTO " + std::string(table) + " VALUES (" + any_row(columns, data) + ")"); });
  }
}

void look_through(const Catalogue& catalogue) {
  for (const std::string& name : catalogue.names()) {
    const driver::Published& declarer = *catalogue.declarer_of(name);
    require(!declarer.cite().empty() && catalogue.may_read(declarer.owner, name));
    require(catalogue.may_read("cy", name) == catalogue.readers_of(name).contains(driver::kEveryone));
  }
}

}  // namespace

void test(std::string_view input) {
  const driver::CatalogueOptions options{scratch_folder() + "/catalogue"};
  std::filesystem::remove(options.file);
  Catalogue(options, Catalogue::Access::create).commit();
  FuzzedDataProvider data = choices(input);
  fill(options.file, data);
  accepts<driver::Failure>([&] { look_through(Catalogue(options, Catalogue::Access::read)); });
}

}  // namespace eplc::fuzz
