#include "codegen/link_coding.h"

#include <algorithm>
#include <cmath>

namespace eplc::codegen {
namespace {

using placement::Codec;
using placement::ColumnHint;

std::string codec_name(Codec codec) {
  constexpr std::array kNames{"plain", "light", "strong"};
  return fmt::format("link::Codec::{}", kNames.at(ir::index(codec)));
}

/// 0.05 becomes 5 / 100, so that a multiple of it is the double that a parser would make of the same decimal.
std::string print_scale(double scale) {
  double divisor = 1;
  while (divisor < 1e15 && std::round(scale * divisor) / divisor != scale) divisor *= 10;
  if (std::round(scale * divisor) / divisor != scale) return fmt::format("{{/*step=*/{:#}}}", scale);
  return fmt::format("{{/*step=*/{:#}, /*divisor=*/{:#}}}", std::round(scale * divisor), divisor);
}

std::string print_grid(const ColumnHint& hint, bool integers) {
  if (hint.max_share > 0) return fmt::format("link::Grid::within_share({})", hint.max_share);
  if (hint.max_error > 0) return fmt::format("link::Grid::within({:#}, /*integers=*/{})", hint.max_error, integers);
  return hint.scale > 0 ? print_scale(hint.scale) : "";
}

class CoderPrinter {
 public:
  CoderPrinter(const Site& site, const RowType& type, const placement::Coding& coding)
      : site_(site), type_(type), coding_(coding), codec_(coding.codec), columns_(type.columns) {
    const auto is_list = [&](ir::ColumnId column) { return site.graph[column].type.list; };
    if (codec_ == Codec::strong && (columns_.empty() || std::ranges::any_of(columns_, is_list))) codec_ = Codec::light;
    if (codec_ == Codec::light) std::ranges::stable_partition(columns_, [&](ir::ColumnId id) { return is_key(id); });
  }

  std::string print() {
    site_.program.include(codec_ == Codec::light ? "link/column"
                                                 : by_codec("link/plain_column", "", "link/strong_channel"));
    if (columns_.empty()) return "link::Channel<Unit>";
    Lines fields;
    Lines members;
    for (const ir::ColumnId column : columns_) {
      fields.push_back(type_.field(column));
      members.push_back(fmt::format("link::{}<{}> {};", by_codec("PlainColumn", "Column", "StrongColumn"),
                                    join(arguments(column)), fields.back()));
    }
    const std::string name = site_.program.rows.claim(site_.type_name("Columns"));
    site_.program.types.push_back(
        block(fmt::format("struct {}", name), lines({lines(members), fields_function(fields)})) + ';');
    return fmt::format("link::{}<{}>", by_codec("Channel", "Channel", "StrongChannel"), name);
  }

 private:
  const char* by_codec(const char* plain, const char* light, const char* strong) const {
    return std::array{plain, light, strong}.at(ir::index(codec_));
  }

  const ColumnHint* hint_of(ir::ColumnId column) const {
    const auto found = std::ranges::find(coding_.hints, column, &ColumnHint::column);
    return found != coding_.hints.end() ? &*found : nullptr;
  }

  bool is_key(ir::ColumnId column) const { return hint_of(column) != nullptr && hint_of(column)->key; }

  Lines arguments(ir::ColumnId column) const {
    Lines arguments{value_type(site_.graph[column].type)};
    const bool keyed = codec_ == Codec::light && !is_key(column) && is_key(columns_.front());
    if (const ColumnHint* hint = hint_of(column)) {
      arguments.push_back(declare_hint(*hint));
    } else if (keyed) {
      arguments.emplace_back("link::kNoHint");
    }
    if (keyed) arguments.emplace_back("/*Keyed=*/true");
    return arguments;
  }

  std::string declare_hint(const ColumnHint& hint) const {
    const std::string grid = print_grid(hint, ir::is_integer(site_.graph[hint.column].type));
    Lines parts{fmt::format("/*key=*/{}", hint.key), fmt::format("/*has_grid=*/{}", !grid.empty()),
                grid.empty() ? "{}" : grid};
    if (hint.least < hint.most) parts.push_back(fmt::format("/*least=*/{:#}, /*most=*/{:#}", hint.least, hint.most));
    std::string name =
        site_.program.rows.claim(fmt::format("k{}_{}", site_.type_name("Hint"), type_.field(hint.column)));
    site_.program.types.push_back(fmt::format("constexpr link::Hint {}{{{}}};", name, join(parts)));
    return name;
  }

  const Site& site_;
  const RowType& type_;
  const placement::Coding& coding_;
  /// The strong codec leaves a channel with lists to the light one.
  Codec codec_;
  /// In the order in which they are coded.
  std::vector<ir::ColumnId> columns_;
};

}  // namespace

std::string declare_coder_type(const Site& site, const RowType& type, const placement::Coding& coding) {
  return CoderPrinter(site, type, coding).print();
}

std::string print_terms(std::uint64_t plan, const LinkEnd& end, bool rejoins) {
  const placement::Coding& coding = end.coding;
  return fmt::format(
      "{{/*plan=*/{:#x}U, /*link=*/{}, /*channels=*/{}, /*ordered=*/{}, {}, /*check_bytes=*/{}, /*resumes=*/{}, "
      "/*rejoins=*/{}, /*restart_frames=*/{}, /*period=*/{}}}",
      plan, end.number, end.channels, end.ordered, codec_name(coding.codec), coding.check_bytes, coding.resumes,
      rejoins, coding.restart_frames, coding.period_ms);
}

std::string sender_type(const LinkEnd& end) {
  const Codec codec = end.coding.codec;
  return fmt::format("link::Sender<{}{}>", end.frame_bytes, codec == Codec::light ? "" : ", " + codec_name(codec));
}

}  // namespace eplc::codegen
