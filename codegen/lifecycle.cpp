#include "codegen/lifecycle.h"

#include "codegen/operators/printers.h"

namespace eplc::codegen {
namespace {

std::string init(Program& program) {
  Lines body{"env.now = config.start;", "env.services = config.services;", "results.configure(config);"};
  const auto add_member = [&](const std::string& type, const std::string& name) {
    program.members.push_back({type, name, {}, {}, false});
  };
  if (const auto& fixed = program.graph.fixed) {
    if (fixed->count > 0) {
      add_member(fmt::format("BlockPool<{}, {}>", fixed->count, std::max(fixed->bytes, 1U)), "texts");
      body.emplace_back("env.allocator = texts.allocator();");
    }
    const std::uint32_t words = (fixed->scratch + 7) / 8;
    if (words > 0) add_member(fmt::format("Buffer<std::uint64_t, {}>", words), "scratch");
    body.push_back(fmt::format("env.scratch.use({}, {});",
                               words > 0 ? "reinterpret_cast<char*>(&scratch[0])" : "nullptr", 8 * words));
  } else {
    body.emplace_back("env.allocator = config.allocator;");
  }
  body.push_back(lines(program.link.init));
  body.emplace_back("start([](std::uint64_t) { return true; });");
  return block("void init(const eplc_config& config)", lines(body));
}

std::string destroy(const Program& program) {
  Lines body{"statements([&](std::uint64_t, auto&... state) { (dispose(env, state), ...); });"};
  for (const Member& member : program.members) {
    if (!member.scope && !member.saved && !program.graph.fixed)
      body.push_back(fmt::format("dispose(env, {});", member.name));
  }
  body.push_back(program.link.destroy);
  body.emplace_back("env.scratch.clear(env.allocator);");
  return block("void destroy()", lines(body));
}

std::string clock(const Program& program) {
  const std::string begin_step =
      lines({program.effects.uses_scratch ? "env.scratch.reset(env.allocator);" : "",
             program.effects.can_fail || program.effects.uses_scratch ? "env.failed = false;" : ""});
  return fmt::format(R"(// Before each event, queued row and round of timers.
EPLC_INLINE void begin_step() {{
{0}
}}

EPLC_APART void run_timers(Time until) {{
while (env.wake <= until && env.wake != kNever) {{
if (env.wake > env.now) env.now = env.wake;
{1}
fire_timers();
run_cascade();
env.wake = deadline();
}}
}}

// Timers due at a time run before an event of that time.
EPLC_INLINE bool advance(Time time) {{
if (EPLC_UNLIKELY(time < env.now)) return false;
if (EPLC_UNLIKELY(time >= env.wake)) run_timers(time);
env.now = time;
return true;
}}

EPLC_INLINE bool arrive(Time time) {{
if (!advance(time)) return env.refuse_late();
{2}
return true;
}}

// The end of every call from outside.
EPLC_INLINE eplc_status leave() {{
{3}
return env.take_status();
}})",
                     begin_step, lines({"begin_step();", program.link.begin_timers}),
                     lines({"begin_step();", program.link.begin_event}),
                     lines({program.link.leave, "results.flush(env);"}));
}

/// Each pass releases what no timer would, and then lets the timers of what still waits run. What they release may
/// wait again further on.
std::string finish(const Program& program) {
  Lines release;
  Lines waiting;
  for (const ir::NodeId id : program.graph.nodes.ids()) {
    const Hooks& hooks = program.hooks[id];
    const ir::Node& node = program.graph[id];
    if (hooks.waiting.empty()) continue;
    release.push_back(lines({"begin_step();", program.link.begin_event,
                             in_each_partition(program, {}, node.context, hooks.drain, true), "run_cascade();"}));
    waiting.push_back(
        lines({"open = false;",
               in_each_partition(program, {}, node.context, fmt::format("open |= {};", hooks.waiting), false),
               fmt::format("{} return {};", kOpenWindowTest, quoted(program.sources.cite(node.where)))}));
  }
  Lines reschedule;
  for (const ir::ContextId context : program.contexts)
    reschedule.push_back(in_each_partition(program, {}, context, "", true));
  // Rows that a sender has drained arrive after the first pass.
  const std::size_t more_passes = release.size() - (release.empty() || !program.options.links.in.empty() ? 0 : 1);
  const std::string passes = lines(
      {"run_timers(kNever);",
       more_passes == 0 ? ""
                        : block(fmt::format("for (int pass = 0; pass < {} && open_window(0); ++pass)", more_passes),
                                "release_held();\nrun_timers(kNever);")});
  return join({block("const char* open_window(std::size_t n)",
                     lines({waiting.empty() ? "" : "bool open;", lines(waiting), "return nullptr;"})),
               block("void release_held()", lines({lines(release), "env.wake = deadline();"})),
               "// From here on, only timers that release rows run.\n" +
                   block("void begin_draining()", lines({"env.draining = true;", lines(reschedule), "release_held();",
                                                         program.link.begin_draining})),
               "// The last event may have set a timer for its own instant.\n" +
                   block("void finish(bool drain)", lines({lines(program.columns.finish), "advance(env.now);",
                                                           "if (drain && !env.draining) begin_draining();",
                                                           only_if("drain", passes), program.link.finish}))},
              "\n\n");
}

}  // namespace

std::string print_lifecycle(Program& program) {
  const std::string start = init(program);
  const std::string hand_back =
      "// Puts all state where `statements` finds it.\n" + block("void hand_back()", lines(program.columns.hand_back));
  return join({start, destroy(program), hand_back, block("void take_over()", lines(program.columns.take_over)),
               clock(program), finish(program)},
              "\n\n");
}

}  // namespace eplc::codegen
