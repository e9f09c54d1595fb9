#pragma once

#include <vector>

#include "frontend/binder/binder.h"
#include "frontend/survey.h"

namespace eplc::frontend {

/// Of a program that has been bound without error.
Survey survey_program(Binder& b, const std::vector<ast::Statement>& statements);

}  // namespace eplc::frontend
