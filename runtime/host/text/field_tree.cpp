#include "runtime/host/text/field_tree.h"

#include "runtime/host/text/text_buffer.h"

namespace eplc::host {
namespace {

std::string json_key(std::string_view name) {
  TextBuffer key;
  key.put_json_string(name);
  key.put(':');
  return std::string(key.text());
}

std::vector<FieldTree> members_of(Fields fields, std::int32_t parent) {
  std::vector<FieldTree> members;
  for (std::uint32_t i = parent + 1; i < fields.size; ++i) {
    if (fields[i].parent != parent) continue;
    FieldTree tree{fields[i], i, fields[i].name, json_key(fields[i].name), {}, fields[i].used};
    if (fields[i].is_struct) tree.members = members_of(fields, static_cast<std::int32_t>(i));
    for (const FieldTree& member : tree.members) tree.wanted |= member.wanted;
    for (std::uint32_t back = 1; back <= members.size(); ++back) {
      FieldTree& earlier = members[members.size() - back];
      if (earlier.twin == 0 && earlier.name == tree.name) earlier.twin = back;
    }
    members.push_back(std::move(tree));
  }
  return members;
}

}  // namespace

std::vector<FieldTree> field_trees(Fields fields) { return members_of(fields, -1); }

void add_used_positions(const FieldTree& field, std::vector<std::uint32_t>& positions) {
  if (field.info.used) positions.push_back(field.position);
  for (const FieldTree& member : field.members) add_used_positions(member, positions);
}

std::vector<FlatField> flatten(const std::vector<FieldTree>& fields) {
  std::vector<FlatField> columns;
  for (const FieldTree& field : fields) {
    if (!field.info.is_struct || field.info.is_list) {
      columns.push_back({field.name, &field, {}});
      continue;
    }
    for (FlatField& member : flatten(field.members)) {
      member.name = field.name + "." + member.name;
      member.holders.push_back(&field);
      columns.push_back(std::move(member));
    }
  }
  return columns;
}

}  // namespace eplc::host
