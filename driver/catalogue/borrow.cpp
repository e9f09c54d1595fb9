#include "driver/catalogue/borrow.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "driver/catalogue/rules.h"
#include "driver/history/schemas.h"

namespace eplc::driver {
namespace {

using frontend::NameKind;

/// Chooses the statements of a catalogue that some files need, and puts each after those that it needs.
class Borrower {
 public:
  Borrower(const Catalogue& catalogue, const frontend::Skim& skim, std::set<std::string> files, const KeptSchemas& kept)
      : catalogue_(catalogue), files_(std::move(files)), kept_(kept) {
    for (const auto* mentions : {&skim.created, &skim.fed}) {
      for (const frontend::Mention& mention : *mentions) {
        const Published* declarer = catalogue.declarer_of(mention.name);
        if (declarer != nullptr && declarer->owner == catalogue.user() &&
            (mentions == &skim.created || kind_of(*declarer, mention.name) == NameKind::generated))
          seen_.insert(mention.name);
      }
    }
    for (const auto& [id, statement] : catalogue.statements()) {
      for (const std::string& name : statement.changes) changers_.emplace(name, &statement);
    }
    for (const std::string& word : skim.words) want(word);
  }

  std::vector<const Published*> statements() {
    for (const auto& [id, statement] : catalogue_.statements()) {
      if (statement.is_header && !wanted_.empty()) ordered_.push_back(&statement);
    }
    while (!wanted_.empty()) place(catalogue_.statements().at(*wanted_.begin()));
    return std::move(ordered_);
  }

  /// Every name that the files or those statements use.
  const std::set<std::string>& names() const { return seen_; }

 private:
  static NameKind kind_of(const Published& declarer, const std::string& name) {
    return std::ranges::find(declarer.declares, name, &frontend::Declaration::name)->kind;
  }

  /// What has been kept of a generated stream is read, and not made again.
  void want(const std::string& name) {
    const Published* declarer = catalogue_.declarer_of(name);
    if (!seen_.insert(name).second || declarer == nullptr) return;
    if (kept_.contains(name) && kind_of(*declarer, name) == NameKind::generated) return;
    want(*declarer);
    for (auto [changer, end] = changers_.equal_range(name); changer != end; ++changer) want(*changer->second);
  }

  /// Nobody gets another's results. The files that are given replace what was published from them.
  void want(const Published& statement) {
    const bool is_replaced = statement.owner == catalogue_.user() && files_.contains(statement.file);
    if (is_replaced || (statement.has_output && statement.changes.empty()) || !wanted_.insert(statement.id).second)
      return;
    for (const std::string& name : statement.reads) want(name);
    // The names in a declared expression are looked up only where it is used.
    if (std::ranges::count(statement.declares, NameKind::expression, &frontend::Declaration::kind) == 0) return;
    ir::Sources text;
    for (const std::string& word : frontend::skim(text, {text.add("", statement.text)}).words) want(word);
  }

  void place(const Published& statement) {
    if (wanted_.erase(statement.id) == 0) return;
    for (const std::string& name : statement.reads) {
      if (const Published* declarer = catalogue_.declarer_of(name)) place(*declarer);
    }
    ordered_.push_back(&statement);
  }

  const Catalogue& catalogue_;
  const std::set<std::string> files_;
  const KeptSchemas& kept_;
  std::multimap<std::string, const Published*> changers_;
  std::set<std::string> seen_;
  StatementIds wanted_;
  std::vector<const Published*> ordered_;
};

/// Each keeps its file's name and its line, so that plans and messages cite it as its owner's do.
ir::FileId add_borrowed(const Catalogue& catalogue, const Published& statement, ir::Sources& sources) {
  constexpr std::uint32_t kMostLines = 1 << 20;
  const std::string name = std::filesystem::path(statement.file).filename();
  return sources.add(fmt::format("{}/{}/{}", catalogue.path(), statement.owner, name),
                     std::string(std::clamp(statement.line, 1U, kMostLines) - 1, '\n') + statement.text + "\n;");
}

/// Gives the names that are used and that no borrowed statement declares.
std::set<std::string> borrow_from_catalogue(const QueryOptions& options, const frontend::Skim& skim,
                                            const KeptSchemas& kept, Program& program) {
  const Catalogue catalogue(options.catalogue, Catalogue::Access::read);
  ir::Diagnostics diagnostics;
  for (const frontend::Mention& name : skim.created) report_taken_name(catalogue, name, diagnostics);
  report(diagnostics, program.sources);
  std::set<std::string> files;
  for (const std::string& file : options.files) files.insert(std::filesystem::absolute(file).lexically_normal());
  Borrower borrower(catalogue, skim, std::move(files), kept);
  std::set<std::string> undeclared = borrower.names();
  for (const Published* statement : borrower.statements()) {
    program.borrowed.push_back(add_borrowed(catalogue, *statement, program.sources));
    for (const frontend::Declaration& declared : statement->declares) undeclared.erase(declared.name);
  }
  program.catalogued = catalogue.names();
  return undeclared;
}

}  // namespace

void borrow_statements(const QueryOptions& options, const std::vector<ir::FileId>& files, Program& program) {
  if (options.catalogue.file.empty() && options.past.empty()) return;
  const frontend::Skim skim = frontend::skim(program.sources, files);
  const KeptSchemas kept = options.past.empty() ? KeptSchemas() : kept_schemas(options.past);
  std::set<std::string> undeclared =
      options.catalogue.file.empty() ? skim.words : borrow_from_catalogue(options, skim, kept, program);
  for (const auto* mentions : {&skim.created, &skim.fed}) {
    for (const frontend::Mention& mention : *mentions) undeclared.erase(mention.name);
  }
  std::string schemas;
  for (const auto& [name, schema] : kept) schemas += undeclared.contains(name) ? schema : "";
  if (!schemas.empty()) program.borrowed.insert(program.borrowed.begin(), program.sources.add(options.past, schemas));
}

Surveys own_statements(const Program& program) {
  Surveys own;
  for (const frontend::StatementSurvey& statement : program.survey.statements) {
    if (std::ranges::count(program.borrowed, statement.where.file) == 0) own.push_back(&statement);
  }
  return own;
}

void check_borrowing(const QueryOptions& options, const Program& program) {
  if (options.catalogue.file.empty()) return;
  check_access(Catalogue(options.catalogue, Catalogue::Access::read), own_statements(program), program.sources);
}

}  // namespace eplc::driver
