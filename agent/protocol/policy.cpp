#include "agent/protocol/policy.hpp"

namespace redtag {

Policy Policy::with(const Json& settings) const {
  const Json halt = settings["halt"];
  halt.allow_only({"window", "threshold", "low_confidence_threshold", "coercion_threshold"});
  const auto rate = [&](std::string_view key, Rate fallback) {
    return halt[key] ? Rate::of(halt[key].real(0, 1)) : fallback;
  };
  return {.window = halt["window"].number_or(window, 1, kMaxWindow),
          .threshold = rate("threshold", threshold),
          .low_confidence_threshold = rate("low_confidence_threshold", low_confidence_threshold),
          .coercion_threshold = rate("coercion_threshold", coercion_threshold),
          .poison_limit = settings["poison_limit"].number_or(poison_limit, 1)};
}

void Policy::write(JsonWriter& json) const {
  json.object("halt").number("window", window).real("threshold", threshold.share());
  json.real("low_confidence_threshold", low_confidence_threshold.share());
  json.real("coercion_threshold", coercion_threshold.share()).end_object();
  json.number("poison_limit", poison_limit);
}

}  // namespace redtag
