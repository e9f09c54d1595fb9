#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "runtime/host/bulk/bytes.h"
#include "runtime/host/pack/layout.h"

// A packed file, format 1; docs/compression.md has the layout.
namespace eplc::host::pack {

/// Throws if the bytes cannot be written.
using Write = std::function<void(const void* bytes, std::size_t size)>;
/// Fills the buffer, and returns less only at the end.
using Read = std::function<std::size_t(void* buffer, std::size_t size)>;

class ContainerWriter {
 public:
  ContainerWriter(const Layout& layout, Write write);

  void add(Frame frame, std::uint32_t rows);
  void finish();

 private:
  void write_section(Frame last_part = {});

  Write write_;
  bulk::Writer section_;
  std::uint32_t checksum_ = 0;
  /// Of the last frame.
  std::uint32_t rows_ = 0;
  std::int64_t size_ = 0;
};

/// Gives nothing that a checksum has not covered. Throws `Error` if the file is foreign, damaged or cut.
class ContainerReader {
 public:
  struct Entry {
    Frame frame;
    std::uint32_t rows;
  };

  explicit ContainerReader(Read read);

  const Layout& layout() const { return layout_; }
  /// Valid until the next call; nothing at the end of the file.
  std::optional<Entry> next();

 private:
  const std::uint8_t* read_bytes(std::size_t size);
  /// False for the one that ends the file.
  bool read_section();

  Read read_;
  Layout layout_;
  bulk::Writer buffer_;
  bulk::Reader section_{{}};
  std::uint32_t checksum_ = 0;
  std::uint32_t rows_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace eplc::host::pack
