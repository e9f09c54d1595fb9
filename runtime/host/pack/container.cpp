#include "runtime/host/pack/container.h"

#include <algorithm>
#include <array>

#include "runtime/host/checksum.h"
#include "runtime/host/event.h"

namespace eplc::host::pack {
namespace {

constexpr std::array<std::uint8_t, 5> kMagic{'E', 'P', 'L', 'Z', 1};
/// A section ends with the frame that fills it.
constexpr std::size_t kSectionBytes = 16 << 10;
constexpr std::size_t kLargestSection = 4 * kMostTableBytes;
/// Comes in place of a frame's size, before a new number of rows.
constexpr std::uint64_t kNewRows = 0;

template <class Grid, class Use>
void for_each_number(Grid& grid, Use use) {
  for (auto* number : {&grid.step, &grid.divisor, &grid.absolute, &grid.relative}) use(*number);
}

void write_layout(bulk::Writer& out, const Layout& layout) {
  out.number(static_cast<unsigned>(layout.goal));
  out.number(layout.columns.size());
  for (const Column& column : layout.columns) {
    out.number(column.name.size());
    out.bytes(column.name.data(), column.name.size());
    out.number(static_cast<unsigned>(column.type));
    out.number(column.grid.is_lossy() ? 1 : 0);
    if (column.grid.is_lossy()) for_each_number(column.grid, [&](double number) { out.bytes(&number, sizeof number); });
  }
}

Column read_column(bulk::Reader& in) {
  const std::size_t size = in.number();
  Column column{{reinterpret_cast<const char*>(in.bytes(size)), size}};
  column.type = static_cast<core::FieldType>(in.number(static_cast<unsigned>(core::FieldType::string)));
  if (in.number(1) == 0) return column;
  for_each_number(column.grid, [&](double& number) { number = load<double>(in.bytes(sizeof number)); });
  bulk::expect(column.grid.is_lossy() && (is_integer(column.type) || is_floating(column.type)) &&
               column.grid.is_sound(is_integer(column.type)));
  return column;
}

Layout read_layout(bulk::Reader& in) {
  Layout layout{static_cast<Goal>(in.number(static_cast<unsigned>(Goal::speed)))};
  layout.columns.resize(in.number(kMostColumns));
  for (Column& column : layout.columns) column = read_column(in);
  bulk::expect(!layout.columns.empty() && in.rest().size == 0);
  return layout;
}

}  // namespace

ContainerWriter::ContainerWriter(const Layout& layout, Write write)
    : write_(std::move(write)), checksum_(crc32c(0, kMagic.data(), kMagic.size())) {
  write_(kMagic.data(), kMagic.size());
  write_layout(section_, layout);
  write_section();
}

void ContainerWriter::add(Frame frame, std::uint32_t rows) {
  if (rows != rows_) {
    section_.number(kNewRows);
    section_.number(rows_ = rows);
  }
  section_.number(core::codec::zigzag(static_cast<std::uint64_t>(frame.size - size_)) + 1);
  size_ = frame.size;
  if (section_.size() + frame.size >= kSectionBytes) return write_section(frame);
  section_.bytes(frame.data, frame.size);
}

void ContainerWriter::finish() {
  if (section_.size() > 0) write_section();
  write_section();
}

void ContainerWriter::write_section(Frame last_part) {
  const auto size = static_cast<std::uint32_t>(section_.size() + last_part.size);
  for (const Frame part :
       {Frame{reinterpret_cast<const std::uint8_t*>(&size), sizeof size}, section_.view(), last_part}) {
    if (part.size == 0) continue;
    checksum_ = crc32c(checksum_, part.data, part.size);
    write_(part.data, part.size);
  }
  write_(&checksum_, sizeof checksum_);
  section_.truncate(0);
}

ContainerReader::ContainerReader(Read read) : read_(std::move(read)) {
  std::array<std::uint8_t, kMagic.size()> magic{};
  if (read_(magic.data(), magic.size()) < magic.size() || !std::equal(magic.begin(), magic.end() - 1, kMagic.begin())) {
    throw Error("it was not written by eplc pack");
  }
  if (magic != kMagic) {
    throw Error("it has format " + std::to_string(magic.back()) + ", and this eplc reads format " +
                std::to_string(kMagic.back()));
  }
  checksum_ = crc32c(0, magic.data(), magic.size());
  read_section();
  layout_ = read_layout(section_);
}

std::optional<ContainerReader::Entry> ContainerReader::next() {
  if (section_.rest().size == 0 && !read_section()) {
    if (std::uint8_t more = 0; read_(&more, 1) != 0) throw Error("something follows its end");
    return std::nullopt;
  }
  std::uint64_t change = section_.number();
  if (change == kNewRows) {
    rows_ = static_cast<std::uint32_t>(section_.number(kMostFrameRows));
    change = section_.number();
  }
  size_ += core::codec::unzigzag(change - 1);
  bulk::expect(rows_ > 0);
  return Entry{bulk::view_of(section_.bytes(size_), size_), rows_};
}

/// The buffer grows with what really comes, whatever size a damaged file claims.
const std::uint8_t* ContainerReader::read_bytes(std::size_t size) {
  constexpr std::size_t kPiece = 1 << 20;
  buffer_.truncate(0);
  do {
    const std::size_t piece = std::min(size - buffer_.size(), kPiece);
    if (read_(buffer_.room(piece), piece) < piece) throw Error("it is cut short, or damaged");
    buffer_.advance(piece);
  } while (buffer_.size() < size);
  return buffer_.data();
}

bool ContainerReader::read_section() {
  const auto size = load<std::uint32_t>(read_bytes(sizeof(std::uint32_t)));
  checksum_ = crc32c(checksum_, buffer_.data(), sizeof size);
  if (size > kLargestSection) throw Error("it is damaged");
  const std::uint8_t* bytes = read_bytes(size + sizeof checksum_);
  checksum_ = crc32c(checksum_, bytes, size);
  if (checksum_ != load<std::uint32_t>(bytes, size)) throw Error("it is damaged");
  section_ = bulk::Reader({bytes, size});
  return size != 0;
}

}  // namespace eplc::host::pack
