#pragma once

#include <map>
#include <string>

#include "codegen/fragment.h"
#include "codegen/text.h"

namespace eplc::codegen {

/// The C struct of an input's events or of an output's results. Each field has a flag in its member `null`.
struct CStruct {
  /// `watch_Accel_event`, `watch_steps_result`.
  std::string type;
  /// In the order of the operator's fields; a nested field is `outer_inner`.
  Lines fields;
  /// Of an input: `watch_push_Accel` and `watch_push_Accel_batch`.
  std::string push;
  std::string push_batch;
  /// Of an output: `watch_steps_output`, its number in `eplc_result::output`.
  std::string constant;
};

/// What the C interface calls the things that a query names.
struct CNames {
  /// By `Source` and `Sink`.
  std::map<ir::NodeId, CStruct> structs;
  std::map<ir::VariableId, std::string> setters;
};

CNames c_names(const ir::Graph& graph, const FragmentOptions& options);

/// `int16_t`, `eplc_text`.
std::string c_type(ir::Type type);

}  // namespace eplc::codegen
