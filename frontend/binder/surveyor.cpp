// Reads are noted by `Binder::use`. Changes are found in the graph, so that no way of spelling one is missed.
#include "frontend/binder/surveyor.h"

#include <algorithm>

#include "frontend/binder/statements.h"
#include "frontend/text.h"
#include "ir/analysis.h"

namespace eplc::frontend {
namespace {

std::vector<std::string> spell_fields(const ir::Graph& graph, const std::vector<ir::Field>& fields) {
  std::vector<std::string> paths;
  std::vector<std::string> spelled;
  for (const ir::Field& field : fields) {
    paths.push_back(field.parent ? paths[*field.parent] + "." + field.name : field.name);
    if (!field.is_struct) spelled.push_back(paths.back() + " " + ir::to_string(graph[field.column].type));
  }
  return spelled;
}

bool alters_rows(const ir::Modify& modify) {
  return std::ranges::any_of(modify.clauses, [](const ir::Modify::Clause& clause) {
    return std::ranges::any_of(
        clause.actions, [](const ir::Modify::Action& action) { return action.kind != ir::Modify::Action::Kind::emit; });
  });
}

class Surveyor {
 public:
  Surveyor(Binder& b, const std::vector<ast::Statement>& statements) : b_(b), statements_(statements) {
    for (const ast::Statement& statement : statements) {
      survey_.statements.push_back({statement.where, 0, std::holds_alternative<ast::Header>(statement.kind)});
    }
    for (const ir::Statement& bound : b.graph.statements) {
      StatementSurvey& written = survey_.statements[position_of(bound.where)];
      written.fingerprint = mix(written.fingerprint, std::to_string(bound.fingerprint));
    }
  }

  Survey run() {
    const ir::Consumers consumers = ir::consumers_of(b_.graph);
    for (const std::string& name : b_.catalog.streams.names())
      add_stream(b_.catalog.streams.find(name)->info, consumers);
    for (const auto& [name, statement] : b_.catalog.virtual_streams) add_virtual_stream(name, statement);
    for (const ir::Node& node : b_.graph.nodes) add_node(node);
    for (std::size_t i = 0; i < statements_.size(); ++i) add_syntax(statements_[i], survey_.statements[i]);
    for (const auto& [statement, mention] : b_.mentions) note(of(statement), &StatementSurvey::reads, mention);
    return std::move(survey_);
  }

 private:
  /// What an annotation stands for is bound as statements of its own, which lie within the text of the annotated one.
  std::size_t position_of(ir::Span where) {
    if (starts_.empty()) {
      for (std::size_t i = 0; i < statements_.size(); ++i)
        starts_[{statements_[i].where.file, statements_[i].where.begin}] = i;
    }
    return std::prev(starts_.upper_bound({where.file, where.begin}))->second;
  }
  StatementSurvey& of(ir::StatementId id) { return survey_.statements[position_of(b_.graph.statements[id].where)]; }

  static void note(StatementSurvey& statement, std::vector<Mention> StatementSurvey::* list, const Mention& mention) {
    const auto is_own = [&](const Declaration& declared) {
      return declared.name == mention.name && declared.kind != NameKind::output && !declared.is_implied;
    };
    if (std::ranges::none_of(statement.declares, is_own) &&
        std::ranges::count(statement.*list, mention.name, &Mention::name) == 0)
      (statement.*list).push_back(mention);
  }

  void note_change(const ir::Node& node, const std::string& name) {
    note(of(node.statement), &StatementSurvey::changes, {name, node.where});
  }

  NameKind kind_of(const StreamInfo& stream) const {
    if (stream.window) return stream.kind == StreamInfo::Kind::table ? NameKind::table : NameKind::window;
    if (!stream.source) return NameKind::generated;
    return std::get<ir::Source>(b_.graph[*stream.source].op).generator ? NameKind::on_demand : NameKind::primitive;
  }

  bool is_implied(const StreamInfo& stream, ir::StatementId by) {
    const ast::Statement& statement = statements_[position_of(b_.graph.statements[by].where)];
    const auto is_named = [&](const HostStruct& type) { return abbreviates(stream.name, type.name); };
    return kind_of(stream) == NameKind::primitive && !std::holds_alternative<ast::CreateSchema>(statement.kind) &&
           std::ranges::any_of(b_.options.host.structs, is_named);
  }

  void add_stream(const StreamInfo& stream, const ir::Consumers& consumers) {
    const ir::StatementId by = b_.graph[stream.window.value_or(stream.entry)].statement;
    const std::vector<ir::Field> fields = fields_of(b_, stream.row, false);
    of(by).declares.push_back({stream.name, kind_of(stream), spell_fields(b_.graph, fields), is_implied(stream, by)});
    if (stream.window) windows_[*stream.window] = stream.name;
    if (stream.kind == StreamInfo::Kind::table) return;
    const std::vector<NodeId>& feeders = b_.graph[stream.entry].inputs;
    for (const NodeId feeder : feeders) {
      if (feeder != stream.source) note_change(b_.graph[feeder], stream.name);
    }
    if (!stream.window && feeders.size() > (stream.source ? 1 : 0) && consumers[stream.exit].empty())
      survey_.dead_ends.push_back({stream.name, stream.exit, fields});
  }

  /// One that an operator's file makes is of no statement, and so of no owner.
  void add_virtual_stream(const std::string& name, const ast::Statement* statement) {
    const std::size_t position = position_of(statement->where);
    if (&statements_[position] != statement) return;
    const StreamInfo& copy = *std::ranges::find(b_.catalog.virtual_copies, name, &StreamInfo::name);
    survey_.statements[position].declares.push_back(
        {name, NameKind::on_demand, spell_fields(b_.graph, fields_of(b_, copy.row, false))});
  }

  void add_node(const ir::Node& node) {
    const auto note_assignments = [&](const VariableAssignments& assignments) {
      for (const auto& [variable, value] : assignments) note_change(node, b_.graph.variables[variable].name);
    };
    if (const auto* set = std::get_if<ir::SetVariables>(&node.op)) note_assignments(set->assignments);
    if (const auto* pace = std::get_if<ir::Pace>(&node.op); pace && pace->when) note_assignments(pace->when->then);
    if (const auto* modify = std::get_if<ir::Modify>(&node.op); modify && alters_rows(*modify))
      note_change(node, windows_[modify->window]);
    if (const auto* sink = std::get_if<ir::Sink>(&node.op); sink && !sink->keeping)
      of(node.statement).declares.push_back({sink->name, NameKind::output, spell_fields(b_.graph, sink->fields)});
  }

  /// What leaves no node of its own.
  static void add_syntax(const ast::Statement& statement, StatementSurvey& survey) {
    const ast::Statement::Kind& kind = statement.kind;
    const auto changes = [&](const ast::Name& name) {
      note(survey, &StatementSurvey::changes, {name.text, name.where});
    };
    if (const auto* variable = std::get_if<ast::CreateVariable>(&kind))
      survey.declares.push_back({variable->name.text, NameKind::variable});
    if (const auto* context = std::get_if<ast::CreateContext>(&kind))
      survey.declares.push_back({context->name.text, NameKind::context});
    if (const auto* expression = std::get_if<ast::DeclareExpression>(&kind))
      survey.declares.push_back({expression->name.text, NameKind::expression});
    if (const auto* index = std::get_if<ast::CreateIndex>(&kind); index && index->unique) changes(index->window);
    if (const auto* select = std::get_if<ast::Select>(&kind); select && select->into_table)
      changes(*select->into_table);
  }

  Binder& b_;
  const std::vector<ast::Statement>& statements_;
  Survey survey_;
  std::map<std::pair<ir::FileId, std::uint32_t>, std::size_t> starts_;
  std::map<NodeId, std::string> windows_;
};

}  // namespace

Survey survey_program(Binder& b, const std::vector<ast::Statement>& statements) {
  return Surveyor(b, statements).run();
}

}  // namespace eplc::frontend
