#include "agent/formats/json_scanner.hpp"

#include <cctype>

#include "agent/formats/framing.hpp"

namespace redtag {
namespace {

// A mebibyte of bits.
constexpr std::size_t kMaxScannedDepth = std::size_t{1} << 23U;

bool is_plain_in_string(char byte) {
  return byte != '"' && byte != '\\' && static_cast<unsigned char>(byte) >= ' ';
}

}  // namespace

std::size_t JsonScanner::scan(std::string_view bytes) {
  std::size_t taken = 0;
  while (taken < bytes.size() && open()) {
    const char byte = bytes[taken];
    if (state_ < State::string) {
      if (!is_blank(byte)) state_ = between_tokens(byte);
    } else if (state_ < State::minus) {
      if (state_ != State::string || !is_plain_in_string(byte)) state_ = in_text(byte);
    } else {
      state_ = in_number(byte);
      // The byte that ends a number is not part of it.
      if (state_ == after_value()) continue;
    }
    ++taken;
  }
  return taken;
}

void JsonScanner::reset() {
  state_ = State::value;
  nesting_ = std::vector<bool>();
}

JsonScanner::State JsonScanner::between_tokens(char byte) {
  switch (state_) {
    case State::value: return begin_value(byte);
    case State::value_or_close: return byte == ']' ? leave(byte) : begin_value(byte);
    case State::colon: return byte == ':' ? State::value : State::broken;
    case State::comma_or_close:
      if (byte != ',') return leave(byte);
      return nesting_.back() ? State::key : State::value;
    default:
      in_key_ = true;
      if (byte == '"') return State::string;
      return state_ == State::key_or_close ? leave(byte) : State::broken;
  }
}

JsonScanner::State JsonScanner::begin_value(char byte) {
  in_key_ = false;
  switch (byte) {
    case '{':
    case '[': return enter(byte == '{');
    case '"': return State::string;
    case 't': return begin_literal("rue");
    case 'f': return begin_literal("alse");
    case 'n': return begin_literal("ull");
    case '-': return State::minus;
    case '0': return State::zero;
    default: return byte >= '1' && byte <= '9' ? State::integer : State::broken;
  }
}

JsonScanner::State JsonScanner::begin_literal(std::string_view rest) {
  literal_left_ = rest;
  return State::literal;
}

JsonScanner::State JsonScanner::enter(bool object) {
  if (nesting_.size() == kMaxScannedDepth) return State::broken;
  nesting_.push_back(object);
  return object ? State::key_or_close : State::value_or_close;
}

JsonScanner::State JsonScanner::leave(char bracket) {
  if (bracket != (nesting_.back() ? '}' : ']')) return State::broken;
  nesting_.pop_back();
  return after_value();
}

JsonScanner::State JsonScanner::in_text(char byte) {
  switch (state_) {
    case State::string:
      if (byte == '"') return in_key_ ? State::colon : after_value();
      return byte == '\\' ? State::escape : State::broken;
    case State::escape:
      hex_digits_left_ = 4;
      if (byte == 'u') return State::hex_digits;
      return std::string_view(R"("\/bfnrt)").find(byte) == std::string_view::npos ? State::broken
                                                                                  : State::string;
    case State::hex_digits:
      if (std::isxdigit(static_cast<unsigned char>(byte)) == 0) return State::broken;
      return --hex_digits_left_ == 0 ? State::string : State::hex_digits;
    default:
      if (byte != literal_left_.front()) return State::broken;
      literal_left_.remove_prefix(1);
      return literal_left_.empty() ? after_value() : State::literal;
  }
}

JsonScanner::State JsonScanner::in_number(char byte) const {
  const bool whole = state_ == State::zero || state_ == State::integer;
  if (byte >= '0' && byte <= '9') {
    if (state_ == State::zero) return State::broken;
    if (state_ == State::minus && byte == '0') return State::zero;
    if (state_ <= State::integer) return State::integer;
    return state_ <= State::fraction ? State::fraction : State::exponent;
  }
  if (byte == '.' && whole) return State::point;
  if (whole || state_ == State::fraction) {
    return byte == 'e' || byte == 'E' ? State::exponent_mark : after_value();
  }
  if (state_ == State::exponent_mark && (byte == '+' || byte == '-')) return State::exponent_sign;
  return state_ == State::exponent ? after_value() : State::broken;
}

JsonScanner::State JsonScanner::after_value() const {
  return nesting_.empty() ? State::complete : State::comma_or_close;
}

}  // namespace redtag
