#pragma once

#include <string>

#include "agent/terminal/program.hpp"

// What is installed beside a program, made from its own table so that it cannot drift.
namespace redtag {

std::string man_page_of(const Program& program);
std::string bash_completion_of(const Program& program);

}  // namespace redtag
