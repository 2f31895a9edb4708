#pragma once

#include <string>

#include "agent/rules/findings.hpp"

namespace redtag::rules {

// A floor under an object that maps each field's name to the OCR engine's confidence in it.
class ConfidenceFloor {
 public:
  ConfidenceFloor(std::string field, double floor);

  const std::string& field() const { return field_; }

  // Adds each field that was read below the floor. Returns how many there are.
  std::size_t check(Value record, Findings& findings) const;

 private:
  std::string field_;
  double floor_;
};

}  // namespace redtag::rules
