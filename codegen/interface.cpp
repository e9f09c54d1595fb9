#include "codegen/interface.h"

#include <algorithm>

#include "codegen/batch_loop.h"
#include "codegen/control_lines.h"
#include "codegen/links.h"
#include "codegen/operators/printers.h"
#include "codegen/shedding.h"

namespace eplc::codegen {
namespace {

class InterfacePrinter {
 public:
  explicit InterfacePrinter(Program& program) : program_(program), graph_(program.graph), name_(program.options.name) {}

  Interface print() {
    add_lifetime();
    for (const auto& [id, names] : program_.c.structs) {
      if (const auto* source = std::get_if<ir::Source>(&graph_[id].op)) add_input(id, *source, names);
      if (const auto* sink = std::get_if<ir::Sink>(&graph_[id].op)) add_output(*sink, names);
    }
    for (const ir::VariableId id : program_.effects.variables) {
      if (!graph_.variables[id].context) add_setter(id);
    }
    add_clock();
    for (CFunction& function : print_link_interface(program_)) functions_.push_back(std::move(function));
    for (CFunction& function : print_shedding_interface(program_)) functions_.push_back(std::move(function));
    add_state();
    return {join(types_, "\n\n"), join(members_, "\n\n"), functions_};
  }

 private:
  void add(std::string comment, std::string_view result, const std::string& function, const Lines& parameters,
           const std::string& body, bool reads_only = false) {
    functions_.push_back(c_function(program_, std::move(comment), result, function, parameters, body, reads_only));
  }

  void add_lifetime() {
    functions_.push_back({"The bytes that a fragment needs, aligned to 8.", fmt::format("size_t {}_size(void)", name_),
                          "return sizeof(Fragment);"});
    if (graph_.fixed) {
      functions_.push_back({"Static memory for one fragment. The linker drops it if this is not called.",
                            fmt::format("{0}_fragment* {0}_static_fragment(void)", name_),
                            fmt::format("alignas(8) static unsigned char memory[sizeof(Fragment)];\nreturn "
                                        "reinterpret_cast<{}_fragment*>(memory);",
                                        name_)});
    }
    functions_.push_back({"",
                          fmt::format("eplc_status {0}_init({0}_fragment* memory, const eplc_config* config)", name_),
                          "Fragment& self = *new (memory) Fragment();\nself.init(*config);\nreturn self.leave();"});
    add("Gives back all that it has allocated.", "void", name_ + "_destroy", {}, "self.destroy();");
  }

  std::string c_struct(const CStruct& names, const std::vector<ir::Field>& fields, const std::string& head) const {
    Lines members{head};
    Lines flags;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      members.push_back(fmt::format("{} {};", c_type(graph_[fields[i].column].type), names.fields[i]));
      flags.push_back(fmt::format("bool {};", names.fields[i]));
    }
    members.push_back(block("struct", flags.empty() ? "bool unused;" : lines(flags)) + " null;");
    return fmt::format("{} {};", block("typedef struct " + names.type, lines(members)), names.type);
  }

  void add_output(const ir::Sink& sink, const CStruct& names) {
    types_.push_back(fmt::format("enum {{ {} = {} }};\n{}", names.constant, outputs_++,
                                 c_struct(names, sink.fields, "eplc_result head;")));
  }

  /// The per-event function defines the result.
  void add_input(ir::NodeId id, const ir::Source& source, const CStruct& names) {
    types_.push_back(c_struct(names, source.fields, ""));
    const RowType& row = program_.row_of(id);
    Lines from_event;
    for (const ir::ColumnId column : row.columns) {
      const auto i = std::ranges::find(source.fields, column, &ir::Field::column) - source.fields.begin();
      const ir::Type type = graph_[column].type;
      from_event.push_back(
          fmt::format("from_c<{0}>(event->{1}, event->null.{1})", value_type(type), names.fields.at(i)));
    }
    const std::string& stem = program_.names[id];
    const std::string parameters = fmt::format("Time time, const {}& row", row.name);
    members_.push_back(block(fmt::format("EPLC_INLINE void push_{}({})", stem, parameters),
                             program_.link.pushes.contains(id)
                                 ? program_.link.pushes.at(id)
                                 : fmt::format("if (!arrive({})) return;\non_{}(row);\nrun_cascade();",
                                               source.loading ? "time == INT64_MIN ? env.now : time" : "time", stem)));
    members_.push_back(block(fmt::format("EPLC_APART void push_one_{}({})", stem, parameters),
                             fmt::format("push_{}(time, copy_row(row));", stem)));
    add("Timers due by `time` run first. An event older than the clock is counted and skipped.", "eplc_status",
        names.push, {"int64_t time", fmt::format("const {}* event", names.type)},
        fmt::format("++self.env.stats.events;\nself.push_{}{}(time, {});\nreturn self.leave();",
                    graph_.fixed ? "" : "one_", stem, row.make(from_event)));
    members_.push_back(print_batch_loop(program_, id));
    add("The same for `count` events: one column for each field, in order.", "eplc_status", names.push_batch,
        {"size_t count", "const int64_t* times", "const eplc_column* columns"},
        fmt::format("self.env.stats.events += count;\nself.push_batch_{}(count, times, columns);\nreturn self.leave();",
                    stem));
  }

  void add_setter(ir::VariableId id) {
    const ir::Type type = graph_.variables[id].type;
    members_.push_back(block(
        fmt::format("void set_{}({} value)", program_.variable_names[id], value_type(type)),
        lines({fmt::format("assign(env, {}, value);", program_.variable(id)), recheck_outputs(program_, id, {})})));
    add("", "eplc_status", program_.c.setters.at(id), {c_type(type) + " value", "bool is_null"},
        fmt::format("self.set_{}(from_c<{}>(value, is_null));\nreturn self.leave();", program_.variable_names[id],
                    value_type(type)));
  }

  void add_clock() {
    add("Moves the clock on, and runs the timers that fall due.", "eplc_status", name_ + "_advance", {"int64_t now"},
        lines({program_.link.advance, "return self.leave();"}));
    add("When to call `advance` if no event comes first; EPLC_NEVER if there is no need.", "int64_t",
        name_ + "_next_deadline", {}, fmt::format("return {};", program_.link.next_deadline), true);
    add("Ends the input. With `drain`, open batches and held output are released, each at its own time.", "eplc_status",
        name_ + "_finish", {"bool drain"}, lines({program_.link.end_input, "return self.leave();"}));
    add("The query line of the `n`th window or output clause that holds rows back; NULL past the last.", "const char*",
        name_ + "_open_window", {"size_t n"}, "return self.open_window(n);", true);
  }

  void add_state() {
    const bool linked = !program_.link.members.empty();
    add("Returns the size of the state, and writes it if it fits.", "size_t", name_ + "_save",
        {"uint8_t* bytes", "size_t capacity"},
        lines({"self.hand_back();", "CheckpointWriter writer(self.env, bytes, capacity);", "self.statements(writer);",
               with_orders(program_, "self.orders.save(writer);"), linked ? "self.links(writer);" : "",
               "self.take_over();", "return writer.finish();"}));
    add("Replaces the state and the clock of an initialised fragment. Statements that have changed start afresh.",
        "eplc_status", name_ + "_restore", {"const uint8_t* bytes", "size_t size"},
        fmt::format("self.hand_back();\nconst eplc_status status = restore{}(self, bytes, "
                    "size);\n{}self.take_over();\nself.leave();\nreturn status;",
                    linked ? "_with_links" : "",
                    with_orders(program_, "self.orders.restore(self.env, bytes, size);\n")));
    add("", "const eplc_stats*", name_ + "_stats", {}, "return &self.env.stats;", true);
  }

  Program& program_;
  const ir::Graph& graph_;
  const std::string& name_;
  Lines types_;
  Lines members_;
  std::vector<CFunction> functions_;
  int outputs_ = 0;
};

}  // namespace

CFunction c_function(const Program& program, std::string comment, std::string_view result, const std::string& name,
                     const Lines& parameters, const std::string& body, bool reads_only) {
  const std::string handle = fmt::format("{}{}_fragment* fragment", reads_only ? "const " : "", program.options.name);
  return {std::move(comment), fmt::format("{} {}({})", result, name, join({handle, join(parameters)})),
          lines({"Fragment& self = fragment_of(fragment);", body})};
}

Interface print_interface(Program& program) { return InterfacePrinter(program).print(); }

}  // namespace eplc::codegen
