#include "runtime/host/flink/parcel.h"

#include <fcntl.h>

#include <cinttypes>
#include <cstdio>

namespace eplc::host::flink {
namespace {

constexpr std::uint8_t kParcelFormat = 1;
constexpr std::uint32_t kSizeBytes = 4;
constexpr std::uint32_t kHeadBytes = 12;

/// As Java reads numbers.
void put_big_endian(Bytes& to, std::uint64_t value, unsigned bytes) {
  while (bytes-- > 0) to.push_back(static_cast<std::uint8_t>(value >> 8 * bytes));
}

void put_head(Bytes& to, Address address, core::Time time, std::size_t body_bytes) {
  put_big_endian(to, kHeadBytes + body_bytes, kSizeBytes);
  to.insert(to.end(), {kParcelFormat, address.stage});
  put_big_endian(to, address.shard, 2);
  put_big_endian(to, time, 8);
}

/// Flink's file source passes over names that begin with a dot.
void publish(const std::string& folder, const std::string& name, const Bytes& contents) {
  const std::string incoming = folder + "/.incoming";
  const File file(open(incoming.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0640), incoming);
  file.write(contents);
  file.sync();
  if (std::rename(incoming.c_str(), (folder + "/" + name).c_str()) != 0)
    throw_system_error("cannot write to " + folder);
  File(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), folder).sync();
}

}  // namespace

void put_parcel(Bytes& to, Address address, core::Time time, ByteView body) {
  put_head(to, address, time, body.size);
  append(to, body);
}

void Parcel::put(Bytes& to, core::Time time) const {
  Bytes label;
  Encoder{label}(job, start, session, first_item, items.size);
  put_head(to, address, time, label.size() + items.size);
  append(to, bytes_of(label));
  append(to, items);
}

Parcel Parcel::read(ByteView bytes) {
  if (bytes.size < kHeadBytes || bytes[0] != kParcelFormat) throw Error("a record is no parcel of format 1");
  Parcel parcel{{bytes[1], static_cast<std::uint16_t>(bytes[2] << 8 | bytes[3])}};
  Decoder body({bytes.data + kHeadBytes, bytes.size - kHeadBytes});
  body(parcel.job, parcel.start, parcel.session, parcel.first_item);
  parcel.items = body.bytes();
  return parcel;
}

Address Mailbag::add(ByteView parcel) {
  const Parcel one = Parcel::read({parcel.data + kSizeBytes, parcel.size - kSizeBytes});
  append(bundles_.try_emplace(one.address, Bundle{one}).first->second.items, one.items);
  return one.address;
}

void Mailbag::write(const std::string& folder, std::uint64_t session, std::uint64_t offset, std::uint64_t end) {
  Bytes contents;
  for (auto& [address, bundle] : bundles_) {
    bundle.first.session = session;
    bundle.first.items = bytes_of(bundle.items);
    bundle.first.put(contents, bundle.first.start);
  }
  // After a crash the same offset may come with more parcels, and Flink reads each name once.
  char name[64];
  std::snprintf(name, sizeof name, "%016" PRIx64 "-%016" PRIx64 "-%016" PRIx64 ".parcels", session, offset, end);
  publish(folder, name, contents);
  bundles_.clear();
}

}  // namespace eplc::host::flink
