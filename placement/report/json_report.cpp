#include <fmt/core.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "placement/report/report.h"

namespace eplc::placement {
namespace {

using Value = nlohmann::ordered_json;

constexpr int kFormat = 1;
constexpr double kHoursPerSecond = 1 / 3600.0;

/// To six digits, so that the last bits of a sum never show in a diff.
double rounded(double value) {
  const std::string text = fmt::format("{:.6g}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

Value json_of(const Interval& interval, double scale = 1) {
  return {{"mean", rounded(interval.mean * scale)},
          {"low", rounded(interval.low * scale)},
          {"high", rounded(interval.high * scale)}};
}

Value json_of(const Figure& figure) {
  Value json = json_of(figure.value);
  json["basis"] = to_string(figure.basis);
  json["source"] = figure.source;
  return json;
}

Value json_of(const NodeReport& node) {
  Value json{{"power_mw", json_of(node.power_mw)},
             {"parts_mw",
              {{"idle", rounded(node.price.idle_mw)},
               {"sensing", rounded(node.price.sensing_mw)},
               {"compute", rounded(node.price.compute_mw)},
               {"radio", rounded(node.price.radio_mw)}}}};
  if (node.battery_s) json["battery_h"] = json_of(*node.battery_s, kHoursPerSecond);
  json["ram_bytes"] = node.ram_bytes;
  json["cpu_load"] = rounded(node.price.cpu_load);
  return json;
}

Value json_of(const LinkReport& link) {
  return {{"from", link.from},
          {"to", link.to},
          {"type", to_string(link.type)},
          {"codec", "predictive"},
          {"batch_ms", link.batch_ms},
          {"progress", link.price.progress},
          {"bytes_per_s", rounded(link.price.bytes_per_s)},
          {"frames_per_s", rounded(link.price.frames_per_s)},
          {"carries", link.carries}};
}

Value json_of(const PricedPlan& plan, const Report& report) {
  Value json{{"operators", Value::array()}, {"nodes", Value::object()},   {"links", Value::array()},
             {"outputs", Value::object()},  {"shedding", Value::array()}, {"feasible", plan.feasible}};
  for (const OperatorInfo& op : report.operators) {
    const std::string& node = report.system[plan.devices[op.id - 1]].name;
    json["operators"].push_back({{"id", op.id}, {"kind", op.kind}, {"source", op.source}, {"node", node}});
  }
  for (DeviceId id = 0; id < report.system.size(); ++id)
    json["nodes"][report.system[id].name] = json_of(plan.nodes[id]);
  for (const LinkReport& link : plan.links) json["links"].push_back(json_of(link));
  for (const OutputReport& output : plan.outputs) {
    json["outputs"][output.name] = {{"node", output.node}, {"latency_ms", output.latency_ms}};
  }
  if (!plan.rejected.empty()) json["rejected"] = plan.rejected;
  return json;
}

Value json_of(const std::vector<Remark>& remarks, const char* text_key) {
  Value json = Value::array();
  for (const Remark& remark : remarks) json.push_back({{"operators", remark.operators}, {text_key, remark.text}});
  return json;
}

/// The figures that went into a node's price.
Value profile_of(const System& system, DeviceId id) {
  const Profile& profile = system[id].profile;
  Value json{{"profile", profile.name},
             {"target", to_string(profile.target)},
             {"processor", to_string(profile.processor)},
             {"ram_limit_bytes", system[id].ram_bytes},
             {"figures",
              {{"idle_mw", json_of(profile.idle_mw)},
               {"event_mj", json_of(profile.event_mj)},
               {"instruction_mj", json_of(profile.instruction_mj)}}}};
  for (DeviceId link = 0; link < system.size(); ++link) {
    const auto& uplink = system[link].uplink;
    if (!uplink || (link != id && uplink->to != id)) continue;
    const Radio& radio = profile.radios.at(uplink->type);
    const std::string type = to_string(uplink->type);
    json["figures"][type + "_frame_mj"] = json_of(radio.frame_mj);
    json["figures"][type + "_byte_mj"] = json_of(radio.byte_mj);
    json["figures"][type + "_tail_mw"] = json_of(radio.tail_mw);
    json["figures"][type + "_tail_s"] = json_of(radio.tail_s);
  }
  return json;
}

}  // namespace

std::string to_json(const Report& report) {
  Value json{{"format", kFormat},
             {"id", fmt::format("{:016x}", report.id)},
             {"search",
              {{"place", report.goal},
               {"candidates", report.candidates},
               {"feasible", report.feasible},
               {"exhaustive", report.exhaustive},
               {"gap", rounded(report.gap)}}},
             {"chosen", json_of(report.chosen, report)},
             {"baseline", json_of(report.baseline, report)},
             {"together", json_of(report.together, "reason")},
             {"kept_off", json_of(report.kept_off, "reason")},
             {"transcendental", json_of(report.transcendental, "function")},
             {"traffic_assumed", report.assumes_traffic},
             {"profiles", Value::object()},
             {"alternatives", Value::array()}};
  for (DeviceId id = 0; id < report.system.size(); ++id) {
    json["profiles"][report.system[id].name] = profile_of(report.system, id);
  }
  for (const PricedPlan& other : report.alternatives) json["alternatives"].push_back(json_of(other, report));
  return json.dump(2, ' ', false, Value::error_handler_t::replace) + "\n";
}

}  // namespace eplc::placement
