#pragma once

#include <cstdint>
#include <vector>

#include "runtime/host/arena.h"
#include "runtime/host/text/field_tree.h"
#include "runtime/host/text/json_scanner.h"

namespace eplc::host {

/// Fills an event's C struct from JSON. Keys that are no field are skipped, and fields without a key stay null.
class JsonEvent {
 public:
  JsonEvent(JsonScanner& json, Arena& memory, char* event) : json_(json), memory_(memory), event_(event) {}

  void read_object(const std::vector<FieldTree>& fields, std::uint32_t element = kWhole);

  /// Reads the value after `key`. `next` begins at 0, and is left just past the last field that was found.
  void read_member(std::string_view key, const std::vector<FieldTree>& fields, std::size_t& next,
                   std::uint32_t element = kWhole);

  void read_value(const FieldTree& field, std::uint32_t element = kWhole);

 private:
  void read_list(const FieldTree& field);
  void make_lists(const FieldTree& field, std::uint32_t size);
  void read_scalar(const FieldTree& field, std::uint32_t element);
  void require(bool fits, const FieldTree& field, const char* need);

  JsonScanner& json_;
  Arena& memory_;
  char* event_;
};

}  // namespace eplc::host
