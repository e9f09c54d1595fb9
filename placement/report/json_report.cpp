#include <fmt/core.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "ir/walk.h"
#include "placement/report/report.h"
#include "placement/stages/scale_out.h"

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

Value json_of(const NodeReport& priced, const SystemNode& node) {
  const double instructions = priced.price.instructions_per_s();
  Value json{{"count", node.count}, {"power_mw", json_of(priced.power_mw)}, {"parts_mw", Value::object()}};
  for (const auto& [part, power_mw] : priced.price.parts_mw()) json["parts_mw"][part] = rounded(power_mw);
  if (priced.battery_s) json["battery_h"] = json_of(*priced.battery_s, kHoursPerSecond);
  json["ram_bytes"] = priced.memory.ram_bytes;
  if (is_microcontroller(node.profile)) json["flash_bytes"] = priced.memory.flash_bytes;
  json["cpu_load"] = rounded(cpu_load(node, instructions));
  json["instructions_per_s"] = rounded(instructions);
  if (const double events = priced.price.operators.events; events > 0)
    json["instructions_per_event"] = rounded(instructions / events);
  json["instructions_basis"] = priced.emulated ? "emulated" : "estimated";
  json["money_per_month"] = rounded(money_per_month(node, instructions));
  return json;
}

Value json_of(const LinkReport& priced, const System& system) {
  const SystemLink& link = system.links[priced.id];
  Value json{{"from", system[link.from].name},
             {"to", system[link.to].name},
             {"type", to_string(link.type)},
             {"codec", priced.codec},
             {"batch_ms", priced.use.setting.batch_ms},
             {"progress", priced.use.progress},
             {"bytes_per_s", rounded(priced.price.bytes_per_s)},
             {"frames_per_s", rounded(priced.price.frames_per_s)},
             {"bursts_per_s", rounded(priced.price.bursts_per_s)},
             {"values_per_s", rounded(priced.price.values_per_s)},
             {"load", rounded(priced.price.load)},
             {"money_per_month", rounded(priced.price.money_per_month)},
             {"carries", priced.carries},
             {"urgent", priced.urgent}};
  if (link.transport.lora) json["airtime"] = rounded(priced.price.airtime);
  return json;
}

Value operator_of(const PricedPlan& plan, ir::NodeId id) {
  const Problem& problem = plan.problem();
  return {{"id", number_of(id)},
          {"kind", ir::kind_name(problem.graph[id].op)},
          {"source", problem.sources.cite(problem.graph[id].where)},
          {"node", problem.system[plan.device_of(id)].name}};
}

/// What does not depend on the placement is given once, with the chosen plan.
void add_estimates(const Problem& problem, Value& operators) {
  for (const ir::NodeId id : problem.graph.nodes.ids()) {
    const ir::Estimate& estimate = problem.estimate(id);
    Value& json = operators[ir::index(id)];
    json["inputs"] = Value::array();
    for (const ir::NodeId input : problem.graph[id].inputs) json["inputs"].push_back(number_of(input));
    json["rows_per_s"] = rounded(estimate.inserts + estimate.removes);
    json["basis"] = estimate.measured ? "measured" : (estimate.assumed ? "assumed" : "declared");
    Value& operations = json["operations_per_s"] = Value::object();
    for (const auto& [operation, per_s] : estimate.work.counts) operations[operation] = rounded(per_s);
  }
}

Value drops_of(const ShedReport& shedding) {
  Value json = Value::array();
  for (const ShedReport::Drop& drop : shedding.drops) {
    json.push_back({{"stream", drop.stream},
                    {"node", drop.node},
                    {"keep", rounded(drop.keep)},
                    {"drop", drop.number},
                    {"operator", number_of(drop.op)},
                    {"by", drop.by_value ? "value" : "chance"},
                    {"outputs", drop.outputs}});
  }
  return json;
}

/// Only the chosen plan is compared with local shedding.
void add_losses(const ShedReport& shedding, Value& chosen) {
  for (std::size_t i = 0; i < shedding.drops.size(); ++i)
    chosen["shedding"][i]["local_keep"] = rounded(shedding.drops[i].local_keep);
  for (const ShedReport::Output& output : shedding.outputs)
    chosen["outputs"][output.name].update({{"loss", rounded(output.loss)}, {"local_loss", rounded(output.local_loss)}});
  for (const auto& [name, demand, load] : shedding.resources)
    chosen["load"].push_back({{"resource", name}, {"unshed", rounded(demand)}, {"planned", rounded(load)}});
}

Value json_of(const PricedPlan& plan, const Report& report) {
  const Problem& problem = plan.problem();
  Value operators = Value::array();
  for (const ir::NodeId id : problem.graph.nodes.ids()) operators.push_back(operator_of(plan, id));
  Value nodes = Value::object();
  for (DeviceId id = 0; id < problem.system.size(); ++id)
    nodes[problem.system[id].name] = json_of(plan.nodes[id], problem.system[id]);
  Value links = Value::array();
  for (const LinkReport& link : plan.links) {
    const bool counted = plan.nodes[problem.system.links[link.id].from].traffic_counted && link.codec != "none";
    links.emplace_back(json_of(link, problem.system))["traffic_basis"] = counted ? "counted" : "estimated";
  }
  Value outputs = Value::object();
  for (std::size_t i = 0; i < problem.outputs.size(); ++i) {
    const Output& output = problem.outputs[i];
    outputs[output.name] = {{"node", problem.system[output.to].name},
                            {"latency_ms", plan.candidate.scheme->schedule.latency_ms[i]},
                            {"max_latency_ms", output.limit_ms}};
  }
  Value json{{"rewrites", report.rewrites_of(plan.candidate)},
             {"layout", describe_layout(plan.candidate)},
             {"operators", std::move(operators)},
             {"nodes", std::move(nodes)},
             {"links", std::move(links)},
             {"outputs", std::move(outputs)},
             {"shedding", drops_of(plan.shedding)},
             {"feasible", plan.feasible}};
  if (plan.rejected.empty()) return json;
  json["tie"] = plan.tie;
  json["rejected"] = plan.rejected;
  return json;
}

Value json_of(const ParetoPoint& point, const Report& report) {
  return {{"battery_mw", rounded(point.totals.battery_mw)},
          {"power_mw", rounded(point.totals.power_mw)},
          {"latency_ms", point.totals.latency_ms},
          {"bytes_per_s", rounded(point.totals.bytes_per_s)},
          {"money_per_month", rounded(point.totals.money_per_month)},
          {"rewrites", report.rewrites_of(point.candidate)},
          {"layout", describe_layout(point.candidate)},
          {"chosen", point.candidate.is_same_plan(report.chosen.candidate)}};
}

Value json_of(const std::vector<Remark>& remarks, const char* text_key) {
  Value json = Value::array();
  for (const Remark& remark : remarks) json.push_back({{"operators", remark.operators}, {text_key, remark.text}});
  return json;
}

std::vector<std::pair<const char*, Figure>> figures_of(const Radio& radio) {
  std::vector<std::pair<const char*, Figure>> all{
      {"frame_mj", radio.frame_mj}, {"byte_mj", radio.byte_mj}, {"tail_mw", radio.tail_mw}, {"tail_s", radio.tail_s}};
  for (const auto& [name, figure] :
       {std::pair("wake_mj", radio.wake_mj), std::pair("acknowledgement_mj", radio.ack_mj),
        std::pair("transmit_mw", radio.transmit_mw), std::pair("receive_mw", radio.receive_mw)}) {
    if (figure) all.emplace_back(name, *figure);
  }
  return all;
}

/// The figures that went into a node's price.
Value profile_of(const System& system, DeviceId id) {
  const Profile& profile = system[id].profile;
  Value json{{"profile", profile.name},
             {"target", to_string(profile.target)},
             {"processor", to_string(profile.processor)},
             {"count", system[id].count},
             {"ram_limit_bytes", system[id].ram_bytes},
             {"flash_limit_bytes", system[id].flash_bytes},
             {"figures",
              {{"idle_mw", json_of(profile.idle_mw)},
               {"event_mj", json_of(profile.event_mj)},
               {"instruction_mj", json_of(profile.instruction_mj)}}}};
  for (const auto& [name, figure] : profile.operation_mj) json["figures"][name + "_mj"] = json_of(figure);
  if (system[id].min_life_s) json["min_life_h"] = rounded(*system[id].min_life_s * kHoursPerSecond);
  for (const SystemLink& link : system.links) {
    if (link.from != id && link.to != id) continue;
    const Radio& radio = profile.radios.at(link.type);
    const std::string type = to_string(link.type);
    for (const auto& [name, figure] : figures_of(radio)) json["figures"][type + "_" + name] = json_of(figure);
  }
  return json;
}

Value search_of(const Report& report) {
  return {{"place", report.request.goal.name()}, {"objective", to_string(report.objective)},
          {"locked", report.study.locked},       {"candidates", report.candidates},
          {"feasible", report.feasible},         {"exhaustive", report.exhaustive},
          {"used_cbc", report.used_cbc},         {"gap", rounded(report.gap)}};
}

Value json_of(const Job& job, const ir::Sources& sources) {
  Value json{{"stages", Value::array()}, {"unpartitioned", Value::array()}};
  for (const Stage& stage : job.stages) {
    if (stage.role == Stage::Role::ingress) continue;
    json["stages"].push_back({{"shards", stage.shards}, {"operators", work_of(stage)}});
    if (!stage.key.empty()) json["stages"].back()["key"] = stage.key;
  }
  for (const auto& [kind, where, reason] : job.hindrances)
    json["unpartitioned"].push_back({{"kind", kind}, {"source", sources.cite(where)}, {"reason", reason}});
  return json;
}

}  // namespace

std::string to_json(const Report& report) {
  const System& system = report.study.system;
  Value json{{"format", kFormat}, {"id", fmt::format("{:016x}", report.id)}, {"search", search_of(report)}};
  // An object copies its members as it grows, so all are there before the large ones are filled in.
  for (const char* key : {"chosen", "baseline", "together", "kept_off", "transcendental", "traffic_assumed", "notes",
                          "pareto", "why_not", "profiles", "alternatives"}) {
    json[key] = Value::array();
  }
  json["chosen"] = json_of(report.chosen, report);
  add_estimates(report.chosen.problem(), json["chosen"]["operators"]);
  add_losses(report.chosen.shedding, json["chosen"]);
  json["baseline"] = json_of(report.baseline, report);
  json["together"] = json_of(report.together, "reason");
  json["kept_off"] = json_of(report.kept_off, "reason");
  json["transcendental"] = json_of(report.transcendental, "function");
  json["traffic_assumed"] = report.assumes_traffic;
  json["notes"] = report.notes;
  for (const auto& [node, job] : report.jobs) json["flink"][node] = json_of(*job, report.study.brief.sources);
  for (const ParetoPoint& point : report.pareto) json["pareto"].push_back(json_of(point, report));
  for (const Answer& answer : report.answers)
    json["why_not"].push_back({{"question", answer.question}, {"answer", answer.sentences}});
  json["profiles"] = Value::object();
  for (DeviceId id = 0; id < system.size(); ++id) json["profiles"][system[id].name] = profile_of(system, id);
  for (const PricedPlan& other : report.alternatives) json["alternatives"].push_back(json_of(other, report));
  return json.dump(2, ' ', false, Value::error_handler_t::replace) + "\n";
}

}  // namespace eplc::placement
