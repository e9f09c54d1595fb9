#include "placement/system/transport_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "placement/system/read_codec.h"
#include "placement/system/spellings.h"
#include "targets/embedded.h"

namespace eplc::placement {
namespace {

constexpr double kSmallestPayload = 11;
constexpr double kLargestPayload = 65535;
constexpr double kMostLoss = 0.9;
constexpr double kMostMoney = 1e9;
constexpr double kSecondsPerDay = 86400;
constexpr std::array kLoraKeys{"region", "spreading_factor", "daily_airtime", "downlinks"};

class TransportReader {
 public:
  TransportReader(LinkType type, ir::Diagnostics& diagnostics) : diagnostics_(diagnostics), transport_{.type = type} {}

  Transport read(const Record& usual, const Record& link) {
    add(usual);
    transport_.loss.high = usual.number("worst_loss", 0, kMostLoss).value();
    transport_.loss.low = 0;
    if (transport_.type == LinkType::lorawan) {
      add_lora(usual, link);
    } else {
      refuse_lora(link);
    }
    add(link);
    read_codec(link, transport_, diagnostics_);
    if (transport_.lora && link.find("delay") == nullptr) {
      transport_.delay_s += transport_.lora->airtime_s(transport_.payload_bytes);
    }
    return transport_;
  }

 private:
  void add(const Record& link) {
    Transport& to = transport_;
    add_payload(link);
    to.delay_s = link.quantity("delay", Dimension::duration).value_or(to.delay_s);
    to.bytes_per_s = link.positive("bandwidth", Dimension::bandwidth).value_or(to.bytes_per_s);
    if (const auto loss = link.number("loss", 0, kMostLoss)) to.loss = {*loss, *loss, *loss};
    to.acknowledged = link.flag("acknowledged").value_or(to.acknowledged);
    to.bursts = link.flag("bursts").value_or(to.bursts);
    to.restart_frames = link.count("restart_every");
    add_check(link);
    to.value_bytes = link.positive("value_size", Dimension::size);
    to.most_row_bytes = link.positive("max_row_size", Dimension::size).value_or(to.most_row_bytes);
    to.overhead_bytes = link.quantity("overhead", Dimension::size).value_or(to.overhead_bytes);
    if (const auto price = link.number("price_per_mb", 0, kMostMoney)) to.money_per_byte = *price / 1e6;
    to.money_per_frame = link.number("price_per_frame", 0, kMostMoney).value_or(to.money_per_frame);
    for (const Json& batch : link.items("batches", Json::Kind::array)) add_batch(batch);
  }

  void add_payload(const Record& link) {
    const auto payload = link.quantity("payload", Dimension::size);
    if (!payload) return;
    if (*payload < kSmallestPayload || *payload > largest_payload_) {
      diagnostics_.error(link.where("payload"),
                         fmt::format("'payload' must be from {} B to {} B", kSmallestPayload, largest_payload_),
                         transport_.lora ? "the region and the spreading factor limit it" : "");
      return;
    }
    transport_.payload_bytes = static_cast<std::uint32_t>(*payload);
  }

  void add_check(const Record& link) {
    const auto bytes = link.number("check_bytes", 0, 4);
    if (bytes && *bytes != 0 && *bytes != 1 && *bytes != 2 && *bytes != 4) {
      diagnostics_.error(link.where("check_bytes"), "'check_bytes' must be 0, 1, 2 or 4");
    } else if (bytes) {
      transport_.check_bytes = static_cast<std::uint32_t>(*bytes);
    }
  }

  /// `"120 s"`, or `{ "length": "120 s", "power": "0.06 mW" }`.
  void add_batch(Json batch) {
    batch.key = "batches";
    if (batch.kind != Json::Kind::object) {
      const auto length = read_quantity(batch, {Dimension::duration}, diagnostics_);
      if (length) transport_.batches_s.push_back(length->value);
      return;
    }
    const Record record(batch, "a batch", {"length", "power"}, {}, diagnostics_);
    const double length_s =
        transport_.batches_s.emplace_back(record.quantity("length", Dimension::duration).value_or(0));
    transport_.batch_mw[std::llround(length_s * 1000)] = record.quantity("power", Dimension::power).value_or(0);
  }

  void add_lora(const Record& usual, const Record& link) {
    const auto regions = usual.items("regions", Json::Kind::object);
    std::vector<std::string> names;
    for (const Json& region : regions) names.push_back(region.key);
    const Json& region = regions[link.one_of("region", names).value_or(0)];
    const Record rules(region, "a region", {"duty_cycle", "payloads"}, {}, diagnostics_);
    Lora lora{.region = region.key, .duty_cycle = rules.number("duty_cycle", 0, 1).value()};
    lora.spreading_factor = static_cast<int>(link.count("spreading_factor").value_or(lora.spreading_factor));
    if (const auto daily = link.positive("daily_airtime", Dimension::duration)) {
      lora.duty_cycle = std::min(lora.duty_cycle, *daily / kSecondsPerDay);
    }
    lora.downlinks_per_s =
        link.quantity("downlinks", Dimension::rate).value_or(usual.quantity("downlinks", Dimension::rate).value());
    const auto payloads = rules.items("payloads", Json::Kind::object);
    const auto payload = std::ranges::find(payloads, std::to_string(lora.spreading_factor), &Json::key);
    if (payload == payloads.end()) {
      diagnostics_.error(link.where("spreading_factor"),
                         fmt::format("'spreading_factor' must be from {} to {} in {}", payloads.front().key,
                                     payloads.back().key, region.key));
      return;
    }
    largest_payload_ = payload->number;
    transport_.payload_bytes = static_cast<std::uint32_t>(payload->number);
    transport_.lora = lora;
  }

  void refuse_lora(const Record& link) {
    for (const char* key : kLoraKeys) {
      if (const Json* given = link.find(key)) {
        diagnostics_.error(given->key_where, fmt::format("only a lorawan link has '{}'", key));
      }
    }
  }

  ir::Diagnostics& diagnostics_;
  Transport transport_;
  double largest_payload_ = kLargestPayload;
};

}  // namespace

std::vector<std::string> with_transport_keys(std::vector<std::string> others) {
  others.insert(others.end(), {"payload", "delay", "bandwidth", "loss", "acknowledged", "bursts", "batches", "codec",
                               "restart_every", "check_bytes", "value_size", "max_row_size", "overhead", "price_per_mb",
                               "price_per_frame", "threads", "scale"});
  others.insert(others.end(), kLoraKeys.begin(), kLoraKeys.end());
  return others;
}

Transport read_transport(const Record& link, LinkType type, ir::Sources& sources, ir::Diagnostics& diagnostics) {
  const std::string path = fmt::format("targets/links/{}.json", to_string(type));
  const ir::FileId file = sources.add(path, std::string(targets::embedded_file(path).value()));
  const Json json = parse_json(sources, file, diagnostics).value();
  const Record usual(json, "a link type", {}, with_transport_keys({"worst_loss", "regions"}), diagnostics);
  return TransportReader(type, diagnostics).read(usual, link);
}

}  // namespace eplc::placement
