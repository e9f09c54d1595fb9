#include "frontend/host/types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/QualTypeNames.h>

namespace eplc::frontend {
namespace {

using clang::QualType;

/// Structs that each hold the one before twice would otherwise have more fields than there is memory.
constexpr std::size_t kMostFields = 10'000;

/// `T`, if `type` is `std::NAME<T, ...>`.
std::optional<QualType> argument_of(QualType type, llvm::StringRef name) {
  const auto* instance = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (instance == nullptr || !instance->isInStdNamespace() || instance->getName() != name) return std::nullopt;
  return instance->getTemplateArgs()[0].getAsType();
}

QualType without_optional(QualType type) { return argument_of(type, "optional").value_or(type); }

bool is_char(QualType type) {
  return type->isSpecificBuiltinType(clang::BuiltinType::Char_S) ||
         type->isSpecificBuiltinType(clang::BuiltinType::Char_U);
}

bool is_string(QualType type) {
  if (type->isPointerType()) return is_char(type->getPointeeType()) && type->getPointeeType().isConstQualified();
  if (type->isConstantArrayType()) return is_char(type->getAsArrayTypeUnsafe()->getElementType());
  const auto owned = argument_of(type, "basic_string");
  const auto character = owned ? owned : argument_of(type, "basic_string_view");
  return character && is_char(*character);
}

bool is_file(QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->getQualifiedNameAsString() == "eplc::File";
}

std::optional<ir::Type> integer_type(QualType type, const clang::ASTContext& context) {
  const std::uint64_t bits = context.getTypeSize(type);
  if (bits > 64) return std::nullopt;
  if (type->isEnumeralType()) return bits <= 32 ? ir::kInt : ir::kLong;
  const std::uint64_t signed_bits = type->isUnsignedIntegerType() && !is_char(type) ? 2 * bits : bits;
  return signed_bits == 8 ? ir::kByte : signed_bits == 16 ? ir::kShort : signed_bits == 32 ? ir::kInt : ir::kLong;
}

std::optional<ir::Type> scalar_type(QualType type, const clang::ASTContext& context) {
  if (type->isBooleanType()) return ir::kBoolean;
  if (type->isIntegralOrEnumerationType()) return integer_type(type, context);
  if (type->isSpecificBuiltinType(clang::BuiltinType::Float)) return ir::kFloat;
  if (type->isSpecificBuiltinType(clang::BuiltinType::Double)) return ir::kDouble;
  if (is_file(type)) return ir::kFile;
  return is_string(type) ? std::optional(ir::kString) : std::nullopt;
}

std::optional<QualType> element_type(QualType type) {
  if (is_string(type)) return std::nullopt;
  if (type->isConstantArrayType()) return type->getAsArrayTypeUnsafe()->getElementType();
  const auto element = argument_of(type, "vector");
  return element ? element : argument_of(type, "array");
}

/// It keeps names like `std::int64_t`, which mean other built-in types on other processors.
std::optional<ir::HostValue> value_of(std::optional<ir::Type> scalar, bool list, QualType type,
                                      const clang::ASTContext& context) {
  if (!scalar) return std::nullopt;
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = 1;
  return ir::HostValue{list ? ir::list_of(*scalar) : *scalar,
                       clang::TypeName::getFullyQualifiedName(type.getUnqualifiedType(), context, policy, true)};
}

const clang::CXXRecordDecl* user_struct(QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && !record->isInStdNamespace() && !record->isUnion() ? record->getDefinition() : nullptr;
}

/// An array inside an array is left out, which also ends every recursive type.
class FieldCollector {
 public:
  std::vector<HostField> members_of(const clang::CXXRecordDecl& record, bool in_list) {
    std::vector<HostField> fields;
    for (const clang::CXXBaseSpecifier& base : record.bases()) {
      const clang::CXXRecordDecl* parent = user_struct(base.getType());
      if (parent == nullptr || base.getAccessSpecifier() != clang::AS_public) continue;
      for (HostField& field : members_of(*parent, in_list)) add(fields, std::move(field));
    }
    for (const clang::FieldDecl* member : record.fields()) {
      const bool is_seen = member->getAccess() == clang::AS_public && !member->getName().empty();
      auto field = is_seen && ++count_ <= kMostFields
                       ? field_of(member->getName().str(), member->getType(), in_list, member->getASTContext())
                       : std::nullopt;
      const bool can_be_set = !member->isBitField() && !member->getType().isConstQualified();
      if (odd_member.empty() && (!field || !can_be_set)) odd_member = member->getNameAsString();
      if (field) add(fields, std::move(*field));
    }
    return fields;
  }

  std::optional<HostField> field_of(std::string name, QualType declared, bool in_list,
                                    const clang::ASTContext& context) {
    const QualType whole = without_optional(declared);
    const std::optional<QualType> element = element_type(whole);
    if (element && in_list) return std::nullopt;
    const QualType type = without_optional(element.value_or(whole));
    HostField field{std::move(name), {ir::Scalar::boolean, element.has_value()}};
    if (const auto scalar = scalar_type(type, context)) {
      field.type = element ? ir::list_of(*scalar) : *scalar;
      return field;
    }
    if (const clang::CXXRecordDecl* record = user_struct(type)) field.members = members_of(*record, in_list || element);
    return field.members.empty() ? std::nullopt : std::optional(std::move(field));
  }

  bool overflowed() const { return count_ > kMostFields; }

  /// The first that was left out, or that cannot be assigned to.
  std::string odd_member;

 private:
  /// A member hides an inherited one of its name.
  static void add(std::vector<HostField>& fields, HostField field) {
    std::erase_if(fields, [&](const HostField& earlier) { return earlier.name == field.name; });
    fields.push_back(std::move(field));
  }

  std::size_t count_ = 0;
};

}  // namespace

std::optional<ir::HostValue> parameter_value(QualType type, const clang::ASTContext& context) {
  const QualType value = type.getNonReferenceType();
  if (type->isReferenceType() && (!value.isConstQualified() || type->isRValueReferenceType() || value->isArrayType())) {
    return std::nullopt;
  }
  const std::optional<QualType> element = argument_of(value, "vector");
  return value_of(scalar_type(element.value_or(value), context), element.has_value(), value, context);
}

std::optional<ir::HostValue> result_value(QualType type, const clang::ASTContext& context) {
  const QualType value = without_optional(type.getNonReferenceType());
  if (value->isArrayType()) return std::nullopt;
  const std::optional<QualType> element = element_type(value);
  return value_of(scalar_type(without_optional(element.value_or(value)), context), element.has_value(),
                  type.getNonReferenceType(), context);
}

bool owns_heap_memory(QualType type) {
  const QualType value = without_optional(type.getNonReferenceType());
  return argument_of(value, "basic_string") || argument_of(value, "vector");
}

const clang::CXXRecordDecl* produced_struct(QualType type) {
  const auto all = argument_of(type, "vector");
  const auto event = all ? all : argument_of(type, "optional");
  return event ? user_struct(*event) : nullptr;
}

std::vector<HostField> fields_of(const clang::CXXRecordDecl& record) {
  FieldCollector collector;
  std::vector<HostField> fields = collector.members_of(record, false);
  return collector.overflowed() ? std::vector<HostField>{} : fields;
}

std::optional<HostField> payload_of(QualType type, bool in_list, const clang::ASTContext& context,
                                    std::string& left_out) {
  if (type->isReferenceType() || type->isArrayType() || type.isConstQualified() || argument_of(type, "optional"))
    return std::nullopt;
  FieldCollector collector;
  std::optional<HostField> payload = collector.field_of({}, type, in_list, context);
  left_out = collector.odd_member;
  return left_out.empty() ? payload : std::nullopt;
}

bool holds_address(QualType type) {
  const clang::Type& element = *type->getBaseElementTypeUnsafe();
  const clang::CXXRecordDecl* record = element.getAsCXXRecordDecl();
  if (record == nullptr) return element.isPointerType() || element.isReferenceType() || element.isMemberPointerType();
  return llvm::any_of(record->fields(),
                      [](const clang::FieldDecl* field) { return holds_address(field->getType()); }) ||
         llvm::any_of(record->bases(),
                      [](const clang::CXXBaseSpecifier& base) { return holds_address(base.getType()); });
}

}  // namespace eplc::frontend
