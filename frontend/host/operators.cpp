#include "frontend/host/operators.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>

#include "frontend/host/behaviour.h"
#include "frontend/host/types.h"
#include "frontend/op/op_header.h"
#include "frontend/refusal.h"

namespace eplc::frontend {
namespace {

/// The type of each of its columns in turn.
void add_column_types(const HostField& field, bool in_list, std::vector<ir::HostValue>& values) {
  values.push_back({in_list ? ir::list_of(field.type) : field.type});
  for (const HostField& member : field.members) add_column_types(member, in_list || field.type.list, values);
}

class OperatorReader {
 public:
  OperatorReader(const OpFile& op, clang::ASTContext& context, const ir::Sources& sources)
      : op_(op),
        context_(context),
        sources_(sources),
        space_(fmt::format("{}{}", OpHeader::kNamespace, op.name)),
        record_(find<clang::CXXRecordDecl>(find<clang::NamespaceDecl>(*context.getTranslationUnitDecl(), space_),
                                           OpHeader::kClass)) {}

  OpDeclaration read(ir::Diagnostics& diagnostics) const {
    OpDeclaration declared{.every_ms = op_.every_ms, .signature = op_.name};
    ir::HostFunction& function = declared.function;
    function = {.name = op_.name, .role = ir::HostFunction::Role::op, .cost = op_.cost, .target = op_.target};
    function.where = op_.outputs.front().where;
    function.op = ports();
    function.state_bytes = state_bytes();
    for (const HostField& input : function.op->inputs) add_column_types(input, false, function.parameters);
    judge(function, diagnostics);
    declared.wants_batches = std::ranges::count(op_.inputs, OpFile::Window::fixed, &OpFile::Port::window) > 0;
    for (const ir::Span member : op_.state) declared.signature += sources_.text(member);
    for (const ir::HostValue& parameter : function.parameters) declared.signature += ir::to_string(parameter.type);
    return declared;
  }

 private:
  template <class Declaration>
  const Declaration& find(const clang::DeclContext& scope, std::string_view name) const {
    const auto* found = scope.lookup(&context_.Idents.get(name)).template find_first<Declaration>();
    if (found == nullptr) refuse(op_.body, "the braces of this operator do not match", {});
    return *found;
  }

  ir::HostOperator ports() const {
    ir::HostOperator ports{.spelling = fmt::format("{}::{}", space_, OpHeader::kClass),
                           .selectivity = op_.selectivity,
                           .item_bytes = op_.item_bytes};
    for (const OpFile::Port& port : op_.inputs) {
      ports.inputs.push_back(payload(port));
      if (port.window != OpFile::Window::none) ports.windows.insert(port.name);
    }
    for (const OpFile::Port& port : op_.outputs) ports.outputs.push_back(payload(port));
    return ports;
  }

  HostField payload(const OpFile::Port& port) const {
    const bool in_window = port.window != OpFile::Window::none;
    const clang::QualType type =
        find<clang::TypeAliasDecl>(record_, fmt::format("{}{}", OpHeader::kItem, port.name)).getUnderlyingType();
    std::string member;
    std::optional<HostField> field =
        port.is_file ? HostField{.type = ir::kFile} : payload_of(type, in_window, context_, member);
    if (!field) {
      refuse(port.type,
             member.empty() ? fmt::format("'{}' cannot be a JSON payload", sources_.text(port.type))
                            : fmt::format("the member '{}' cannot be part of a JSON payload", member),
             fmt::format("use numbers, strings, {}and structs whose members are public, and no constants or bit-fields",
                         in_window ? "no arrays in a window, " : "arrays of those, "));
    }
    field->name = port.name;
    field->type.list |= in_window;
    return std::move(*field);
  }

  std::uint32_t state_bytes() const {
    if (record_.field_empty()) return 0;
    const clang::QualType type(record_.getTypeForDecl(), 0);
    if (op_.state.empty()) refuse(op_.body, "the braces of this operator do not match", {});
    if (!record_.isTriviallyCopyable() || holds_address(type)) {
      refuse(op_.state.front(), "%state is saved and moved as bytes, so it may hold no pointer, string or container",
             "use numbers and arrays of a fixed size, or read a window");
    }
    return static_cast<std::uint32_t>(context_.getTypeSizeInChars(type).getQuantity());
  }

  /// An operator is a function of its payloads and its `%state`, unless its code shows that it is not.
  void judge(ir::HostFunction& function, ir::Diagnostics& diagnostics) const {
    const Behaviour behaviour =
        behaviour_of({&find<clang::CXXMethodDecl>(record_, OpHeader::kBody)}, op_.target.has_value());
    function.pure = op_.pure || (behaviour.variable == nullptr && !behaviour.touches_hardware);
    function.needs = behaviour.needs;
    std::vector<ir::HostValue> columns = function.parameters;
    for (const HostField& output : function.op.value().outputs) add_column_types(output, false, columns);
    function.needs.heap |= std::ranges::any_of(columns, ir::is_view, &ir::HostValue::type);
    if (op_.pure || behaviour.variable == nullptr) return;
    diagnostics.warning(op_.body,
                        fmt::format("'{}' uses the variable '{}', which is neither saved nor moved with it", op_.name,
                                    llvm::cast<clang::NamedDecl>(behaviour.variable)->getNameAsString()),
                        "make it const or %state; or add %pure if it changes no result");
  }

  const OpFile& op_;
  clang::ASTContext& context_;
  const ir::Sources& sources_;
  std::string space_;
  const clang::CXXRecordDecl& record_;
};

}  // namespace

std::optional<OpDeclaration> declare_operator(const OpFile& op, clang::ASTContext& context, const ir::Sources& sources,
                                              ir::Diagnostics& diagnostics) {
  std::optional<OpDeclaration> declared;
  attempt(diagnostics, [&] { declared = OperatorReader(op, context, sources).read(diagnostics); });
  return declared;
}

}  // namespace eplc::frontend
