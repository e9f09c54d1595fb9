// The sending ends of the edges that placement has cut, and what a fragment needs to run its links.
#include "codegen/links.h"

#include <algorithm>

#include "codegen/column_links.h"
#include "codegen/flink/scatter.h"
#include "codegen/link_coding.h"
#include "codegen/operators/printers.h"
#include "ir/hash.h"
#include "ir/walk.h"

namespace eplc::codegen {
namespace {

void add_uplink(Program& program, std::size_t n) {
  const LinkEnd& out = program.options.links.out[n];
  if (out.scattering) return add_scatter(program, n);
  LinkCode& code = program.link;
  program.include("link/sender");
  const std::string callbacks = n == 0 ? "config.uplink" : fmt::format("config.more_uplinks[{}]", n - 1);
  if (program.options.links.keeps_history()) {
    program.include("link/steps");
    code.members.push_back({"link::StepSender", uplink_name(n), out.id});
    return code.init.push_back(fmt::format("{}.start({});", uplink_name(n), callbacks));
  }
  code.members.push_back({out.coding.columns ? std::string(kColumnUplink) : sender_type(out), uplink_name(n), out.id});
  code.init.push_back(out.coding.columns
                          ? start_column_uplink(program, out, uplink_name(n), callbacks)
                          : fmt::format("{}.start({}, {{/*period=*/{}, /*heartbeat=*/{}}}, env.now, {}, &env);",
                                        uplink_name(n), print_terms(out.id, out), out.batch_ms, out.heartbeat,
                                        callbacks));
  code.next_deadline = fmt::format("earliest({}, self.{}.deadline())", code.next_deadline, uplink_name(n));
  if (!out.tells_silence) return;
  program.include("link/plain_column");
  code.members.push_back({std::string(kSilenceCoder), uplink_name(n) + "_silence", out.id});
}

void add_steps(Program& program) {
  const Links& links = program.options.links;
  LinkCode& code = program.link;
  const bool turns = takes_turns(program);
  code.begin_timers =
      lines({for_uplinks(links, "{0}.begin_step(link::Phase::timers);"), turns ? "turn.of_timers = true;" : ""});
  code.begin_event =
      lines({for_uplinks(links, "{0}.begin_step(link::Phase::event);"), turns ? "turn.of_timers = false;" : ""});
  code.begin_draining = for_uplinks(links, "{0}.begin_draining(env.now);");
  code.finish = for_uplinks(links, "{0}.finish(env.now);");
  code.leave = for_uplinks(links, "{0}.flush_if_due(env.now);");
  code.end_input = "if (drain) self.set_order(link::kReleaseOrder);\n" + code.end_input;
}

/// What all its links share is saved under a hash of their ids.
std::uint64_t joint_id(const Links& links) {
  std::string ids;
  for (const auto* ends : {&links.in, &links.out}) {
    for (const LinkEnd& end : *ends) ids += fmt::format("{:x},", end.id);
  }
  return ir::stable_hash(ids);
}

void add_shared_members(Program& program) {
  const Links& links = program.options.links;
  program.include("link/turn");
  if (takes_turns(program)) program.link.members.push_back({"link::Turn", "turn", joint_id(links)});
  if (links.anchors == 0) return;
  program.link.members.push_back({"Time", fmt::format("anchors[{}]", links.anchors), joint_id(links)});
  program.link.init.emplace_back("for (Time& anchor : anchors) anchor = kNever;");
  program.members.push_back({"bool", "asks_for_anchor", {}, {}, false});
  const std::string flush = for_uplinks(links, "{0}.flush(env.now, env.now);");
  program.link.leave =
      lines({only_if("asks_for_anchor", lines({"asks_for_anchor = false;", flush})), program.link.leave});
}

std::string name_of(const LinkMember& member) { return member.name.substr(0, member.name.find('[')); }

std::string print_visits(const std::map<std::uint64_t, Lines>& saved) {
  Lines visits;
  for (const auto& [id, names] : saved) visits.push_back(fmt::format("visit({:#x}U, {});", id, join(names)));
  return lines(visits);
}

std::string print_saved_links(LinkCode& code) {
  std::map<std::uint64_t, Lines> saved;
  for (const LinkMember& member : code.members) saved[member.id].push_back(name_of(member));
  if (!saved.empty()) code.destroy = "links([&](std::uint64_t, auto&... state) { (dispose(env, state), ...); });";
  return "// The state of each link, under its id.\n" +
         block("template <class Visit> void links(Visit&& visit)", print_visits(saved));
}

/// The lane of the node's own events is left out: it is empty at a cut.
std::string print_seams(Program& program) {
  const Links& links = program.options.links;
  program.include("link/seams");
  std::map<std::uint64_t, Lines> saved;
  Lines parts;
  for (std::size_t port = 0; port < links.in.size() && !receives_columns(links); ++port) {
    parts.push_back(fmt::format("auto lanes{} = inbox.part_of({});", port + 1, port));
    saved[links.in[port].id].push_back(fmt::format("lanes{}", port + 1));
  }
  for (const LinkMember& member : program.link.members) {
    if (member.port || member.id != inbox_id(links))
      saved[member.port ? links.in[*member.port].id : member.id].push_back(name_of(member));
  }
  return "// The same for a fragment that takes over, and may share only some of the links.\n" +
         block("template <class Visit> void seams(Visit&& visit)", lines({lines(parts), print_visits(saved)}));
}

}  // namespace

std::string uplink_name(std::size_t n) { return n == 0 ? "uplink" : fmt::format("uplink{}", n + 1); }

std::string for_uplinks(const Links& links, std::string_view statement) {
  Lines all;
  for (std::size_t n = 0; n < links.out.size(); ++n)
    all.push_back(fmt::format(fmt::runtime(statement), uplink_name(n)));
  return lines(all);
}

bool takes_turns(const Program& program) {
  const auto ranks = [&](const ir::Node& node) {
    const auto* receive = std::get_if<ir::Receive>(&node.op);
    return std::holds_alternative<ir::Rank>(node.op) || (receive != nullptr && receive->gathering);
  };
  return program.options.links.count > 1 || ir::reads_turn(program.graph) ||
         std::ranges::any_of(program.graph.nodes, ranks);
}

bool is_open_ended(const Links& links) {
  return std::ranges::any_of(links.in, [](const LinkEnd& in) { return in.senders > 1 || in.patience_ms > 0; });
}

void print(const Site& site, const ir::Send& send) {
  const std::vector<LinkEnd>& out = site.program.options.links.out;
  const auto end = std::ranges::find(out, send.link, &LinkEnd::number);
  const std::string uplink = uplink_name(end - out.begin());
  if (end->scattering) return print_scattered(site, send, *end, uplink);
  const RowType& row = site.program.row_of(site.id);
  const bool is_coded = !end->coding.columns && !site.program.options.links.keeps_history();
  const std::string coder = is_coded ? site.name() + "_encoder" : "";
  if (!coder.empty()) site.program.link.members.push_back({declare_coder_type(site, row, end->coding), coder, end->id});
  const Exprs exprs = send.rank ? site.input().with(*send.rank, "Long(turn.rank)") : site.input();
  const std::string hurry = send.urgent ? uplink + ".hurry(env.now);" : "";
  site.handle(lines({hurry, fmt::format("{}.row(env.now, {}, {}, {});", uplink, send.channel,
                                        join({coder, std::string(site.change())}), exprs.make(row))}),
              send.shape.single
                  ? ""
                  : lines({hurry, fmt::format("{}.end(env.now, {}, {});", uplink, send.channel, site.end())}));
}

std::string print_links(Program& program) {
  const Links& links = program.options.links;
  if (!links.is_placed()) return "";
  if (!links.in.empty() && !links.keeps_history()) program.link.next_deadline = "kNever";
  for (std::size_t n = 0; n < links.out.size(); ++n) add_uplink(program, n);
  add_steps(program);
  add_shared_members(program);
  Lines functions{
      block("void set_order(std::uint32_t order)",
            lines({for_uplinks(links, "{0}.set_order(order);"), takes_turns(program) ? "turn.order = order;" : ""}))};
  if (!links.in.empty()) functions.push_back(join(print_inbox(program), "\n\n"));
  functions.push_back(print_saved_links(program.link));
  if (!program.graph.fixed && !links.keeps_history()) functions.push_back(print_seams(program));
  return join(functions, "\n\n");
}

}  // namespace eplc::codegen
