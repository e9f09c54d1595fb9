#include "codegen/batch_loop.h"

#include <algorithm>

namespace eplc::codegen {
namespace {

/// A batch without nulls has a copy of each loop, in which they cost nothing.
class BatchLoop {
 public:
  BatchLoop(Program& program, ir::NodeId source)
      : program_(program), source_(source), stem_(program.names[source]), row_(program.row_of(source)) {
    const std::vector<ir::Field>& fields = std::get<ir::Source>(program.graph[source].op).fields;
    for (const ir::ColumnId column : row_.columns)
      positions_.push_back(std::ranges::find(fields, column, &ir::Field::column) - fields.begin());
  }

  std::string print() const {
    Lines body;
    Lines bitmaps;
    for (const std::ptrdiff_t position : positions_) {
      body.push_back(fmt::format("const eplc_column column{0} = columns[{0}];", position));
      bitmaps.push_back(fmt::format("column{}.nulls", position));
    }
    body.push_back(fmt::format("const bool nulls = {};", bitmaps.empty() ? "false" : join(bitmaps, " || ")));
    const auto chunks = program_.columns.sources.find(source_);
    body.push_back(chunks != program_.columns.sources.end() ? in_chunks(chunks->second) : one_by_one("0", "count"));
    return block(
        fmt::format("EPLC_INLINE void push_batch_{}(std::size_t count, const Time* times, const eplc_column* columns)",
                    stem_),
        lines(body));
  }

 private:
  std::string row_at(std::string_view index, bool nulls) const {
    Lines values;
    for (std::size_t i = 0; i < positions_.size(); ++i) {
      const ir::Type type = program_.graph[row_.columns[i]].type;
      values.push_back(fmt::format("from_column<{}, {}, {}>(column{}, {})", value_type(type), c_type(type), nulls,
                                   positions_[i], index));
    }
    return row_.make(values);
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
    Lines columns{"times"};
    for (std::size_t i = 0; i < positions_.size(); ++i) {
      columns.push_back(fmt::format("static_cast<const {}*>(column{}.values)",
                                    c_type(program_.graph[row_.columns[i]].type), positions_[i]));
    }
    return block(
        "for (std::size_t at = 0, end = 0; at < count; at = end)",
        lines({"Chunk chunk(times, at, count);", fmt::format("chunk.aim_ahead({});", join(columns)),
               fmt::format("const bool done = {} ? {} : {};", join({"nulls", code.has_nulls}, " || "), take(true),
                           take(false)),
               "end = at + chunk.count;",
               only_if("!done", code.whole ? loop("at", "end", true) : one_by_one("at", "end")), code.end_chunk}));
  }

  const Program& program_;
  const ir::NodeId source_;
  const std::string& stem_;
  const RowType& row_;
  /// Of each of the row's columns, among the source's fields.
  std::vector<std::ptrdiff_t> positions_;
};

}  // namespace

std::string print_batch_loop(Program& program, ir::NodeId source) { return BatchLoop(program, source).print(); }

}  // namespace eplc::codegen
