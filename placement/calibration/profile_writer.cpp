#include "placement/calibration/profile_writer.h"

#include <nlohmann/json.hpp>

#include "placement/system/quantity.h"

namespace eplc::placement {
namespace {

using Object = nlohmann::ordered_json;

Object object_of(const Figure& figure, Dimension dimension) {
  constexpr int kDigits = 6;
  return {{"value", show(figure.value.mean, dimension, kDigits)},
          {"low", show(figure.value.low, dimension, kDigits)},
          {"high", show(figure.value.high, dimension, kDigits)},
          {"basis", to_string(figure.basis)},
          {"source", figure.source}};
}

Object object_of(const Radio& radio) {
  Object object{{"frame", object_of(radio.frame_mj, Dimension::energy)},
                {"byte", object_of(radio.byte_mj, Dimension::energy)},
                {"tail_power", object_of(radio.tail_mw, Dimension::power)},
                {"tail_time", object_of(radio.tail_s, Dimension::duration)}};
  if (radio.wake_mj) object["wake"] = object_of(*radio.wake_mj, Dimension::energy);
  if (radio.ack_mj) object["acknowledgement"] = object_of(*radio.ack_mj, Dimension::energy);
  if (radio.transmit_mw) object["transmit"] = object_of(*radio.transmit_mw, Dimension::power);
  if (radio.receive_mw) object["receive"] = object_of(*radio.receive_mw, Dimension::power);
  return object;
}

}  // namespace

std::string write_profile(const Profile& profile) {
  Object object{{"format", 1},
                {"target", to_string(profile.target)},
                {"processor", to_string(profile.processor)},
                {"ram", object_of(profile.ram_bytes, Dimension::size)},
                {"flash", object_of(profile.flash_bytes, Dimension::size)},
                {"voltage", object_of(profile.volts, Dimension::voltage)},
                {"idle", object_of(profile.idle_mw, Dimension::power)},
                {"event", object_of(profile.event_mj, Dimension::energy)},
                {"instruction", object_of(profile.instruction_mj, Dimension::energy)},
                {"speed", object_of(profile.instructions_per_s, Dimension::rate)},
                {"radios", Object::object()}};
  for (const auto& [type, radio] : profile.radios) object["radios"][to_string(type)] = object_of(radio);
  for (const auto& [name, figure] : profile.operation_mj)
    object["operations"][name] = object_of(figure, Dimension::energy);
  if (profile.money_per_hour > 0) object["price_per_hour"] = profile.money_per_hour;
  return object.dump(2, ' ', false, Object::error_handler_t::replace) + "\n";
}

}  // namespace eplc::placement
