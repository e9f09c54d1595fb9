// Finding and declaring streams.
#include <algorithm>

#include "frontend/binder/statements.h"
#include "frontend/text.h"

namespace eplc::frontend {
namespace {

const HostStruct* find_host_struct(const Binder& b, const ast::Name& name) {
  std::vector<const HostStruct*> found;
  for (const HostStruct& type : b.options.host.structs) {
    if (type.name == name.text) return &type;
    if (abbreviates(name.text, type.name)) found.push_back(&type);
  }
  if (found.size() > 1) {
    refuse(name.where, fmt::format("'{}' names several host structs", name.text),
           fmt::format("write '{}' or '{}'", found[0]->name, found[1]->name));
  }
  return found.empty() ? nullptr : found.front();
}

std::string last_part(const std::string& name) { return name.substr(name.rfind('.') + 1); }

/// Rules written for Java name a type with its package: `com.acme.Fix` finds `Fix` if nothing has the longer name.
const HostStruct* host_struct_for(const Binder& b, const ast::Name& name) {
  const HostStruct* type = find_host_struct(b, name);
  return type ? type : find_host_struct(b, {last_part(name.text), name.where});
}

/// The name of the stream that a host struct makes: its own, without namespaces unless they are needed.
std::string stream_name(const Binder& b, const HostStruct& type) {
  std::string name = last_part(type.name);
  for (const HostStruct& other : b.options.host.structs) {
    if (&other != &type && abbreviates(name, other.name)) return type.name;
  }
  return name;
}

StreamInfo* find_declared_stream(Binder& b, const ast::Name& name) {
  if (StreamInfo* stream = b.use(b.catalog.streams, name.text)) return stream;
  const HostStruct* type = host_struct_for(b, name);
  return b.use(b.catalog.streams, type ? stream_name(b, *type) : last_part(name.text));
}

std::vector<Member> members_of(Binder& b, const std::vector<HostField>& fields) {
  std::vector<Member> members;
  members.reserve(fields.size());
  for (const HostField& field : fields) members.push_back({field.name, shape_of(b, field)});
  return members;
}

/// A `%in` that no statement has declared is an input, with the fields of its payload or else the one field `value`.
StreamInfo* declare_input_of_operator(Binder& b, const ast::Name& name) {
  for (const OpDeclaration& declared : b.options.host.operators) {
    const ir::HostOperator& op = declared.function.op.value();
    const auto port = std::ranges::find(op.inputs, name.text, &HostField::name);
    if (port == op.inputs.end() || b.catalog.declared_anywhere.contains(name.text)) continue;
    HostField item = *port;
    item.type.list &= !op.windows.contains(name.text);
    const Value shape = shape_of(b, item);
    return &declare_source(b, name, shape.is_event() && !shape.type.list ? shape : event(b, {{"value", shape}}));
  }
  return nullptr;
}

std::uint64_t fingerprint_of(const Value& value, std::uint64_t hash) {
  for (const Member& member : value.members) {
    if (!member.hidden)
      hash = fingerprint_of(member.value, mix(mix(hash, member.name), ir::to_string(member.value.type)));
  }
  return hash;
}

}  // namespace

StreamInfo* find_stream(Binder& b, const ast::Name& name) {
  if (StreamInfo* stream = find_declared_stream(b, name)) return stream;
  const HostStruct* type = host_struct_for(b, name);
  if (!type) return nullptr;
  declare_source(b, {stream_name(b, *type), name.where}, shape_of(b, *type));
  return find_declared_stream(b, name);
}

StreamInfo& require_stream(Binder& b, const ast::Name& name) {
  check_not_virtual(b, name);
  StreamInfo* stream = find_stream(b, name);
  if (!stream) stream = declare_input_of_operator(b, name);
  if (!stream) {
    for (const HostRefusal& refusal : b.options.host.refusals) {
      if (!abbreviates(name.text, refusal.name)) continue;
      refuse(name.where, fmt::format("'{}' cannot be used in a query: {}", refusal.name, refusal.reason),
             "wrap it in C++ that uses numbers, strings and plain structs");
    }
    std::vector<std::string> known = b.catalog.streams.names();
    for (const HostStruct& type : b.options.host.structs) known.push_back(stream_name(b, type));
    b.unknown("stream", name, known, "declare it with 'create schema', or as a struct in a --host header");
  }
  check_visible(b, stream->context, name);
  return *stream;
}

StreamInfo* find_stored(Binder& b, const ast::Name& name) {
  const auto* entry = b.catalog.streams.find(name.text);
  return entry && entry->info.window ? &require_stream(b, name) : nullptr;
}

StreamInfo& require_stored(Binder& b, const ast::Name& name) {
  StreamInfo& stream = require_stream(b, name);
  if (stream.window) return stream;
  refuse(name.where, fmt::format("'{}' is a stream, not a named window or a table", name.text),
         "keep its events with 'create window'");
}

std::optional<Value> find_event_type(Binder& b, const ast::Name& name) {
  if (const StreamInfo* stream = find_declared_stream(b, name)) return stream->row;
  const HostStruct* type = host_struct_for(b, name);
  return type ? std::optional(shape_of(b, *type)) : std::nullopt;
}

Value shape_of(Binder& b, const HostField& field) {
  if (field.members.empty()) return plain(b, b.null(field.type));
  const Value value = event(b, members_of(b, field.members));
  return field.type.list ? map_to_lists(b, value, [&](ExprId id) { return b.null(ir::list_of(b.type(id))); }) : value;
}

Value shape_of(Binder& b, const HostStruct& type) { return event(b, members_of(b, type.fields), stream_name(b, type)); }

void check_visible(const Binder& b, std::optional<ir::ContextId> context, const ast::Name& name) {
  if (!context || context == b.context) return;
  refuse(name.where, fmt::format("'{}' exists only inside its context", name.text),
         "begin this statement with the same 'context Name'");
}

StreamInfo& declare_stream(Binder& b, const ast::Name& name, StreamInfo info) {
  check_not_virtual(b, name);
  info.name = name.text;
  // A statement's state survives a change to whatever feeds its streams, as long as their fields stay.
  const std::uint64_t fingerprint = fingerprint_of(info.row, info.window ? b.fingerprint() : 0);
  return b.catalog.streams.declare(name, std::move(info), fingerprint);
}

StreamInfo& declare_source(Binder& b, const ast::Name& name, const Value& shape) {
  b.catalog.streams.check_unused(name);
  const Override outside(b.context, std::nullopt);
  std::vector<Member> members = shape.members;
  std::erase_if(members, [](const Member& member) { return member.hidden; });
  if (const auto wanted = b.dynamic_fields.find(name.text); wanted != b.dynamic_fields.end()) {
    for (const std::string& field : wanted->second)
      members.push_back({field, plain(b, b.null(ir::kDynamic)), {}, true});
  }
  StreamInfo info{.row = new_row(b, event(b, std::move(members), name.text))};
  const ir::Schema columns = columns_of(b, info.row);
  info.source = b.node(ir::Source{name.text, fields_of(b, info.row, true)}, {}, columns);
  info.entry = info.exit = add_stream(b, {name.text}, columns, {*info.source});
  return declare_stream(b, name, std::move(info));
}

NodeId add_stream(Binder& b, ir::Stream stream, ir::Schema columns, std::vector<NodeId> inputs) {
  const Override outside(b.context, std::nullopt);
  return b.node(std::move(stream), std::move(inputs), std::move(columns));
}

}  // namespace eplc::frontend
