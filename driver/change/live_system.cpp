#include "driver/change/live_system.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <filesystem>

#include "codegen/project/process.h"
#include "driver/catalogue/change.h"
#include "driver/change/editing.h"
#include "driver/change/planning.h"
#include "driver/compile.h"
#include "driver/exit.h"
#include "driver/plan_lock.h"
#include "runtime/host/store/folder.h"

namespace eplc::driver {
namespace {

constexpr const char* kDecisionFile = "decision";
constexpr const char* kNextFolder = "/folder";

/// Waits for `work`, which is done by a process in a session of its own, and so goes on however this one is ended.
void outlive_command(const std::function<void()>& work) {
  codegen::Process apart([&] {
    prctl(PR_SET_PDEATHSIG, 0);
    setsid();
    return static_cast<int>(exit_of(work));
  });
  const int status = apart.wait();
  if (status < 0) throw Failure(Exit::fault, "the change was interrupted; run this command again");
  if (status > 0) throw Failure(static_cast<Exit>(status));
}

void store_decision(const std::string& folder, const Decision& decision, const std::string& request) {
  host::Bytes bytes;
  host::Encoder out(bytes);
  out(host::kChangeFormat, request, decision.id, decision.time);
  for (const auto* names : {&decision.nodes, &decision.heads})
    host::put(out, std::vector(names->begin(), names->end()));
  host::StateFolder(folder).store(kDecisionFile, host::bytes_of(bytes));
}

/// The request and its decision, if one is pending.
std::optional<std::pair<std::string, Decision>> load_decision(const std::string& folder) {
  const std::optional<host::Bytes> stored = host::load_stored(folder + "/" + kDecisionFile);
  if (!stored) return std::nullopt;
  host::Decoder in(host::bytes_of(*stored));
  host::take_change_format(in);
  std::string request = in.text();
  Decision decision{in.number(), in.number<core::Time>()};
  for (auto* names : {&decision.nodes, &decision.heads}) {
    for (const std::string& name : host::take_words(in)) names->insert(name);
  }
  return std::pair(std::move(request), std::move(decision));
}

std::string without_last_slash(const std::string& folder) {
  const std::filesystem::path path = std::filesystem::absolute(folder).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

void describe(const Recipe& recipe, bool is_made) {
  for (const std::string& move : recipe.moves) fmt::print("{}\n", move);
  for (const std::string& statement : recipe.resets) fmt::print("{} starts afresh\n", statement);
  for (const auto& [node, part] : recipe.parts) fmt::print("{}: {}\n", node, is_made ? "changed" : "would change");
}

}  // namespace

std::optional<std::string> Proposal::objection(bool may_reset) const {
  if (recipe.obstacle || may_reset || recipe.resets.empty()) return recipe.obstacle;
  return fmt::format("{} would lose its state", recipe.resets.front());
}

LiveSystem::LiveSystem(ChangeOptions options, std::string request)
    : options_(std::move(options)),
      request_(std::move(request)),
      pending_(without_last_slash(options_.folder) + ".pending") {
  options_.reach.places.push_back(options_.folder);
  read_record(options_.folder);
  lock_folder();
  resume();
  record_ = read_record(options_.folder);
  program_ = load_program(record_.query);
  if (record_.is_changeable) keep_statements_apart(program_);
}

std::string LiveSystem::lock_path() const { return options_.folder + "/" + kLockName; }

CatalogueOptions LiveSystem::catalogue_of(const Record& record) const {
  return {record.catalogue, options_.reach.operator_name, options_.reach.keys};
}

void LiveSystem::lock_folder() {
  lock_ = host::File(open(options_.folder.c_str(), O_RDONLY | O_CLOEXEC), options_.folder);
  if (flock(lock_.descriptor(), LOCK_EX | LOCK_NB) != 0)
    throw Failure(Exit::fault, fmt::format("another eplc is changing '{}'", options_.folder));
}

void LiveSystem::resume() {
  const auto pending = load_decision(pending_);
  if (!pending) return;
  const auto& [request, decision] = *pending;
  if (options_.dry_run) throw Failure(Exit::fault, fmt::format("'eplc {}' has not been seen through yet", request));
  Conductor conductor(options_.reach, decision.nodes);
  const bool is_made = see_through(conductor, decision);
  fmt::print(stderr, "eplc: note: the earlier 'eplc {}' has been {}\n", request, is_made ? "completed" : "given up");
  is_done_ = is_made && request == request_;
  if (is_made) lock_folder();
}

Proposal LiveSystem::propose(Record next, const std::optional<placement::Move>& move) const {
  Proposal proposal{.program = load_program(next.query)};
  if (!options_.catalogue.empty()) next.catalogue = options_.catalogue;
  check_change(catalogue_of(next), {program_, proposal.program, options_.force});
  if (next.is_changeable) keep_statements_apart(proposal.program);
  next.gone.merge(removable_names(program_));
  for (const std::string& name : removable_names(proposal.program)) next.gone.erase(name);
  proposal.plan = plan_change(proposal.program, record_.layout,
                              {.file = next.system, .lock = lock_path(), .other_jobs = next.gone}, move);
  rewire(proposal.plan, next.rewiring);
  next.layout = layout_of(proposal.program, proposal.plan);
  proposal.recipe = recipe_for(record_.layout, next.layout);
  // The recipe has seen to those that ran: their state moves, or it says that it cannot.
  for (const auto& [statement, where] : find_unkept(program_, record_.layout, proposal.program, next.layout)) {
    if (!record_.layout.statements.contains(statement)) proposal.recipe.resets.push_back(statement);
  }
  if (!proposal.recipe.obstacle) proposal.recipe.obstacle = find_hazard(proposal.program, record_.layout, next.layout);
  proposal.record = std::move(next);
  return proposal;
}

void LiveSystem::stage(const Proposal& proposal, Recipe& recipe, std::map<std::string, std::string>& fragments) const {
  BuildRequest request{options_.folder};
  for (const auto& [node, part] : recipe.parts) request.loadable.insert(node);
  Compiled compiled = build_nodes(proposal.program, proposal.plan, request);
  for (auto& [node, part] : recipe.parts) {
    if (!compiled.fragments.contains(node))
      throw Failure(Exit::fault, fmt::format("the fragment of {} cannot be built", node));
    part.defaults = proposal.record.layout.nodes.at(node).arguments;
    part.defaults.push_back("--program=" + part.to);
  }
  fragments = std::move(compiled.fragments);
  add_plan_files(compiled.files, proposal.plan);
  compiled.files.merge(print_record(proposal.record, proposal.program, lock_path()));
  codegen::replace_folder(pending_ + kNextFolder, std::move(compiled.files));
}

Decision LiveSystem::prepare(Conductor& conductor, const Proposal& proposal, Recipe& recipe) const try {
  std::map<std::string, std::string> fragments;
  stage(proposal, recipe, fragments);
  return conductor.prepare(recipe, fragments);
} catch (...) {
  discard_pending();
  throw;
}

void LiveSystem::decide(Conductor& conductor, Decision decision, bool needs_agreement) const {
  try {
    if (needs_agreement) conductor.agree(decision);
    store_decision(pending_, decision, request_);
  } catch (...) {
    conductor.abort(decision);
    discard_pending();
    throw;
  }
  conductor.complete(decision, 0);
}

void LiveSystem::carry_out(const Proposal& proposal) {
  if (const auto objection = proposal.objection(options_.may_reset)) {
    throw Failure(Exit::fault, fmt::format("this cannot be done while the system runs: {}\n  {}", *objection,
                                           proposal.recipe.obstacle ? "compile and deploy instead"
                                                                    : "--reset lets it start afresh"));
  }
  if (options_.dry_run) return describe(proposal.recipe, false);
  codegen::check_replaceable(options_.folder);
  Recipe recipe = proposal.recipe;
  std::set<std::string> nodes;
  for (const auto& [node, part] : recipe.parts) nodes.insert(node);
  Conductor conductor(options_.reach, nodes);
  if (record_.layout.is_balanced) conductor.bring_home(recipe, options_.patience_ms);
  conductor.inspect(recipe, record_.layout);
  const Decision prepared = prepare(conductor, proposal, recipe);
  // Between a promise and its commit nodes stand still, so nothing that ends the command may leave them there.
  outlive_command([&] { decide(conductor, prepared, recipe.needs_agreement); });
  if (!see_through(conductor, load_decision(pending_).value().second)) throw Failure(Exit::fault, conductor.delay());
  describe(recipe, true);
  if (record_.layout.is_balanced)
    fmt::print(stderr, "eplc: note: operators no longer move by themselves, until you compile and deploy again\n");
  fmt::print(stderr, "eplc: note: the longest pause of a node was {:.1f} ms\n",
             static_cast<double>(conductor.pause_us()) / 1000);
}

/// False if the change has been given up.
bool LiveSystem::see_through(Conductor& conductor, const Decision& decision) {
  const Conductor::Outcome outcome = conductor.complete(decision, options_.patience_ms);
  if (outcome == Conductor::Outcome::pending) {
    throw Failure(Exit::fault,
                  fmt::format("the change has begun, but {}\n  the nodes complete it by themselves; run this "
                              "command again to wait for that, and to update '{}'",
                              conductor.delay(), options_.folder));
  }
  const bool is_made = outcome == Conductor::Outcome::completed;
  if (!is_made) conductor.abort(decision);
  if (is_made && std::filesystem::exists(pending_ + kNextFolder)) update_folder();
  discard_pending();
  return is_made;
}

void LiveSystem::update_folder() const {
  const Record next = read_record(pending_ + kNextFolder);
  if (!next.catalogue.empty())
    record_change(catalogue_of(next),
                  {load_program(read_record(options_.folder).query), load_program(next.query), /*force=*/true});
  codegen::move_folder(pending_ + kNextFolder, options_.folder);
}

/// Only what eplc has put there.
void LiveSystem::discard_pending() const {
  std::error_code absent;
  std::filesystem::remove(pending_ + "/" + kDecisionFile, absent);
  if (std::filesystem::exists(pending_ + kNextFolder + "/" + kRecordFile, absent))
    std::filesystem::remove_all(pending_ + kNextFolder, absent);
  std::filesystem::remove(pending_, absent);
}

}  // namespace eplc::driver
