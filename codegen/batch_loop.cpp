#include "codegen/batch_loop.h"

#include <algorithm>

namespace eplc::codegen {
namespace {

/// A batch without nulls has a copy of each loop, in which they cost nothing.
class BatchLoop {
 public:
  BatchLoop(Program& program, ir::NodeId source, const BatchForm& form)
      : program_(program), source_(source), stem_(program.names[source]), form_(form) {}

  std::string print() const {
    Lines body;
    Lines bitmaps;
    for (const std::ptrdiff_t position : form_.positions) {
      body.push_back(fmt::format("const {1} column{0} = columns[{0}];", position, form_.column_type));
      bitmaps.push_back(fmt::format("column{}.nulls", position));
    }
    body.push_back(fmt::format("const bool nulls = {};", bitmaps.empty() ? "false" : join(bitmaps, " || ")));
    const auto chunks = program_.columns.sources.find(source_);
    body.push_back(chunks != program_.columns.sources.end() ? in_chunks(chunks->second) : one_by_one("0", "count"));
    return block(
        fmt::format("EPLC_INLINE void push_batch_{}(std::size_t count, const Time* times, const {}* columns{})", stem_,
                    form_.column_type, form_.more_parameters),
        lines(body));
  }

 private:
  std::string row_at(std::string_view index, bool nulls) const {
    const RowType& row = program_.row_of(source_);
    Lines values;
    for (std::size_t i = 0; i < row.columns.size(); ++i) {
      values.push_back(
          form_.value(fmt::format("column{}", form_.positions[i]), program_.graph[row.columns[i]].type, index, nulls));
    }
    return row.make(values);
  }

  std::string loop(std::string_view from, std::string_view to, bool nulls) const {
    return fmt::format("for (std::size_t i = {}; i < {}; ++i) push_{}{}(times[i], {});", from, to, nulls ? "one_" : "",
                       stem_, row_at("i", nulls));
  }

  std::string one_by_one(std::string_view from, std::string_view to) const {
    return fmt::format("{} else {}", block("if (nulls)", loop(from, to, true)), block("", loop(from, to, false)));
  }

  std::string in_chunks(const ColumnCode::Source& code) const {
    const auto take = [&](bool nulls) {
      return fmt::format("take_{}<{}>(chunk, [=](At i) EPLC_INLINE_LAMBDA {{ return {}; }})", stem_, nulls,
                         row_at("at + i", nulls));
    };
    return block(
        "for (std::size_t at = 0, end = 0; at < count; at = end)",
        lines({"Chunk chunk(times, at, count);",
               fmt::format("chunk.aim_ahead({});", join({"times", join(form_.arrays)})),
               fmt::format("const bool done = {} ? {} : {};", join({"nulls", code.has_nulls}, " || "), take(true),
                           take(false)),
               "end = at + chunk.count;",
               only_if("!done", code.whole ? loop("at", "end", true) : one_by_one("at", "end")), code.end_chunk}));
  }

  Program& program_;
  const ir::NodeId source_;
  const std::string& stem_;
  const BatchForm& form_;
};

}  // namespace

std::string print_batch_loop(Program& program, ir::NodeId source, const BatchForm& form) {
  return BatchLoop(program, source, form).print();
}

std::string print_batch_loop(Program& program, ir::NodeId source) {
  const std::vector<ir::Field>& fields = std::get<ir::Source>(program.graph[source].op).fields;
  BatchForm form{"eplc_column", [](std::string_view column, ir::Type type, std::string_view index, bool nulls) {
                   return fmt::format("from_column<{}, {}, {}>({}, {})", value_type(type), c_type(type), nulls, column,
                                      index);
                 }};
  for (const ir::ColumnId column : program.row_of(source).columns) {
    form.positions.push_back(std::ranges::find(fields, column, &ir::Field::column) - fields.begin());
    form.arrays.push_back(fmt::format("static_cast<const {}*>(column{}.values)", c_type(program.graph[column].type),
                                      form.positions.back()));
  }
  return print_batch_loop(program, source, form);
}

}  // namespace eplc::codegen
