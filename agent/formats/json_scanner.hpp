#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace redtag {

// Finds where one JSON value ends, in a stream of any length; simdjson needs the whole of it in
// memory. It knows the grammar only: the size of numbers, repeated keys and UTF-8 are left to the
// rules.
class JsonScanner {
 public:
  // Returns how many bytes it took: all of them, unless the value ended or broke. A number ends
  // only at the byte after it.
  std::size_t scan(std::string_view bytes);
  void reset();

  bool complete() const { return state_ == State::complete; }
  bool broken() const { return state_ == State::broken; }
  bool open() const { return !complete() && !broken(); }

 private:
  enum class State {
    // Between tokens, where blanks may stand.
    value,
    value_or_close,
    key,
    key_or_close,
    colon,
    comma_or_close,
    // Within a token.
    string,
    escape,
    hex_digits,
    literal,
    minus,
    zero,
    integer,
    point,
    fraction,
    exponent_mark,
    exponent_sign,
    exponent,
    // At an end.
    complete,
    broken,
  };

  State between_tokens(char byte);
  State begin_value(char byte);
  State begin_literal(std::string_view rest);
  State enter(bool object);
  State leave(char bracket);
  State in_text(char byte);
  State in_number(char byte) const;
  State after_value() const;

  State state_ = State::value;
  // One bit for each open bracket: whether it is an object's.
  std::vector<bool> nesting_;
  bool in_key_ = false;
  int hex_digits_left_ = 0;
  std::string_view literal_left_;
};

}  // namespace redtag
