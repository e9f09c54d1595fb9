#include "runtime/host/flink/ingress.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <new>
#include <optional>

#include "runtime/core/memory.h"
#include "runtime/host/flink/exits.h"

namespace eplc::host::flink {
namespace {

struct ParcelResult {
  eplc_result head;
  eplc_text parcel;
  bool is_null;
};

constexpr core::FieldInfo kParcelField{"parcel",
                                       core::FieldType::string,
                                       false,
                                       false,
                                       true,
                                       -1,
                                       offsetof(ParcelResult, parcel),
                                       offsetof(ParcelResult, is_null)};
constexpr core::OutputInfo kParcelOutput{"parcels", &kParcelField, 1, sizeof(ParcelResult)};
constexpr std::uint8_t kIngressStateFormat = 1;

const IngressInfo* the_info = nullptr;

/// It lies after the local fragment, so that the functions of that one's inputs serve for both.
class Ingress {
 public:
  static const core::Descriptor* local() {
    return the_info->local != nullptr ? the_info->local()->descriptor() : nullptr;
  }
  static std::size_t offset() { return local() != nullptr ? core::align_to_8(local()->size) : 0; }
  static Ingress& of(const void* fragment) {
    return *reinterpret_cast<Ingress*>(static_cast<char*>(const_cast<void*>(fragment)) + offset());
  }

  explicit Ingress(const eplc_config& config) : config_(config) {
    for (std::uint32_t link = 0; link < info_.link_count; ++link) senders_.push_back(info_.downlinks[link].count);
  }

  eplc_status init(void* fragment) {
    if (local() == nullptr) return EPLC_OK;
    exits_.emplace(*info_.local(), 0, [this](Address address, const Item& frame) { post(address, frame); });
    eplc_config config = config_;
    config.more_uplinks = exits_->uplinks().data() + 1;
    return local()->init(fragment, &config);
  }

  eplc_status pass_on(Item::Kind kind, std::uint32_t sender, ByteView bytes) {
    for (std::uint32_t link = 0; link < info_.link_count; ++link) {
      const std::uint32_t number = sender - info_.downlinks[link].first_sender;
      if (number >= info_.downlinks[link].count) continue;
      post(address_of(link, number % info_.entries[link].shards), {kind, number, bytes});
      return EPLC_OK;
    }
    return EPLC_CORRUPT;
  }

  eplc_status wall_clock(core::Time now) {
    for (std::uint32_t link = 0; link < info_.link_count; ++link) {
      for (std::uint32_t shard = 0; info_.downlinks[link].patience_ms > 0 && shard < shards_in_use(link); ++shard)
        post(address_of(link, shard), {Item::Kind::wall_clock, static_cast<std::uint64_t>(now)});
    }
    return EPLC_OK;
  }

  void expect(std::uint32_t link, std::uint32_t senders) {
    const std::uint32_t before = std::exchange(senders_.at(link), senders);
    const std::uint32_t shards = info_.entries[link].shards;
    for (std::uint32_t shard = 0; shard < shards_in_use(link); ++shard) {
      const std::uint32_t share = senders_of_shard(shard, shards, senders);
      if (share != senders_of_shard(shard, shards, before)) post(address_of(link, shard), {Item::Kind::senders, share});
    }
  }

  std::size_t save(void* fragment, std::uint8_t* bytes, std::size_t capacity) {
    Bytes inner(local() != nullptr ? local()->save(fragment, nullptr, 0) : 0);
    if (!inner.empty()) local()->save(fragment, inner.data(), inner.size());
    Bytes state;
    Encoder out{state};
    out(kIngressStateFormat, info_.job, inner);
    for (const std::uint32_t senders : senders_) out(senders);
    for (const auto& [address, items] : posted_) out(address.stage, address.shard, items);
    if (state.size() <= capacity) std::memcpy(bytes, state.data(), state.size());
    return state.size();
  }

  eplc_status restore(void* fragment, Decoder in) try {
    if (in.number() != kIngressStateFormat || in.number() != info_.job) return EPLC_STATE_RESET;
    const ByteView inner = in.bytes();
    for (std::uint32_t& senders : senders_) in(senders);
    for (Address address; !in.at_end(); in(posted_[address])) in(address.stage, address.shard);
    return local() != nullptr ? local()->restore(fragment, inner.data, inner.size) : EPLC_OK;
  } catch (const Error&) {
    return EPLC_CORRUPT;
  }

 private:
  std::uint32_t shards_in_use(std::uint32_t link) const { return std::min(info_.entries[link].shards, senders_[link]); }
  Address address_of(std::uint32_t link, std::uint32_t shard) const {
    return {info_.entries[link].stage, static_cast<std::uint16_t>(shard)};
  }

  void post(Address address, const Item& item) {
    item_.clear();
    item.put(item_);
    parcel_.clear();
    Parcel{address, info_.job, config_.start, 0, posted_[address]++, bytes_of(item_)}.put(parcel_, config_.start);
    const ParcelResult result{
        {config_.start, sizeof result, 0, false},
        {reinterpret_cast<const char*>(parcel_.data()), static_cast<std::uint32_t>(parcel_.size())},
        false};
    config_.on_results(config_.user, &result.head, 1);
  }

  const IngressInfo& info_ = *the_info;
  const eplc_config config_;
  std::optional<Exits> exits_;
  /// For each link, how many senders are expected; and for each shard, how many items it has been sent.
  std::vector<std::uint32_t> senders_;
  std::map<Address, std::uint64_t> posted_;
  Bytes item_;
  Bytes parcel_;
};

ByteView view_of_bytes(const void* bytes, std::size_t size) {
  return {static_cast<const std::uint8_t*>(bytes), static_cast<std::uint32_t>(size)};
}

/// Only the stages can tell where a sender's input ends, so the ingress of a link never does.
core::LinkInfo ingress_links(const IngressInfo& info) {
  core::LinkInfo links{};
  links.receive = [](void* self, std::uint32_t sender, const std::uint8_t* frame, std::size_t size) {
    return Ingress::of(self).pass_on(Item::Kind::frame, sender, view_of_bytes(frame, size));
  };
  links.identify = [](void* self, std::uint32_t sender, const char* key, std::size_t size) {
    return Ingress::of(self).pass_on(Item::Kind::identity, sender, view_of_bytes(key, size));
  };
  links.awaits = [](void* /*self*/, std::uint32_t /*sender*/) { return true; };
  links.ended = [](const void* /*self*/) { return false; };
  links.downlinks = info.downlinks;
  links.downlink_count = info.link_count;
  if (info.link_count > 0 && info.local != nullptr) links.set_order = Ingress::local()->links->set_order;
  const auto has_patience = [](const core::DownlinkInfo& link) { return link.patience_ms > 0; };
  if (std::none_of(info.downlinks, info.downlinks + info.link_count, has_patience)) return links;
  links.wall_clock = [](void* self, std::int64_t now) { return Ingress::of(self).wall_clock(now); };
  links.expect = [](void* self, std::uint32_t link, std::uint32_t senders) { Ingress::of(self).expect(link, senders); };
  return links;
}

/// What of the local fragment takes events and time.
core::Descriptor with_events(const core::Descriptor& local) {
  core::Descriptor some{};
  some.inputs = local.inputs;
  some.input_count = local.input_count;
  some.advance = local.advance;
  some.next_deadline = local.next_deadline;
  some.finish = local.finish;
  some.open_window = local.open_window;
  some.stats = local.stats;
  return some;
}

core::Descriptor without_events() {
  core::Descriptor none{};
  none.advance = [](void* /*self*/, std::int64_t /*now*/) { return EPLC_OK; };
  none.next_deadline = [](const void* /*self*/) { return core::kNever; };
  none.finish = [](void* /*self*/, bool /*drain*/) { return EPLC_OK; };
  none.open_window = [](const void* /*self*/, std::size_t /*n*/) -> const char* { return nullptr; };
  none.stats = [](const void* /*self*/) {
    static constexpr eplc_stats kNothing{};
    return &kNothing;
  };
  return none;
}

}  // namespace

const core::Descriptor* describe_ingress(const IngressInfo& info) {
  the_info = &info;
  static const core::LinkInfo links = ingress_links(info);
  static core::Descriptor descriptor = info.local != nullptr ? with_events(*Ingress::local()) : without_events();
  descriptor.size = Ingress::offset() + sizeof(Ingress);
  descriptor.outputs = &kParcelOutput;
  descriptor.output_count = 1;
  descriptor.links = &links;
  descriptor.init = [](void* self, const eplc_config* config) {
    return (new (&Ingress::of(self)) Ingress(*config))->init(self);
  };
  descriptor.destroy = [](void* self) {
    if (Ingress::local() != nullptr) Ingress::local()->destroy(self);
    Ingress::of(self).~Ingress();
  };
  descriptor.save = [](void* self, std::uint8_t* bytes, std::size_t capacity) {
    return Ingress::of(self).save(self, bytes, capacity);
  };
  descriptor.restore = [](void* self, const std::uint8_t* bytes, std::size_t size) {
    return Ingress::of(self).restore(self, Decoder(view_of_bytes(bytes, size)));
  };
  return &descriptor;
}

}  // namespace eplc::host::flink
