#include "ir/type.h"

#include <array>

#include "ir/ids.h"

namespace eplc::ir {

std::string to_string(Type type) {
  static constexpr std::array kNames{"boolean", "byte", "short", "int", "long", "float", "double", "string", "dynamic"};
  return std::string(type.file ? "file" : kNames.at(index(type.scalar))) + (type.list ? "[]" : "");
}

}  // namespace eplc::ir
