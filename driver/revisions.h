#pragma once

#include <cstdint>
#include <string_view>

#include "driver/program.h"
#include "placement/plan.h"

namespace eplc::driver {

/// The value of `--history`. Throws `host::UsageError`.
std::int64_t parse_history(std::string_view text);

/// How the program keeps that much of its past; none for 0. Fails if it cannot be run again.
placement::History history_for(const Program& program, std::int64_t ms);

/// Firmware cannot keep history. In a replay a process stands in for it, and takes the revisions of its rows.
enum class Firmware : std::uint8_t { as_it_is, stood_in_for };

/// Has the plan's nodes keep `plan.history.ms` of their past, and their links carry corrections.
void keep_history(placement::Plan& plan, const Program& program, Firmware firmware);

}  // namespace eplc::driver
