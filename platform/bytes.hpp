#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "platform/clock.hpp"
#include "platform/error.hpp"
#include "platform/sha256.hpp"

// The layout of stored values, the same on every machine (docs/store-format.md). A struct takes
// part by listing its members, in stored order, in a static function `fields(self)`.
namespace redtag {

// Most significant byte first, so that bytes sort as the numbers do.
inline void append_big_endian(std::string& out, std::uint64_t value, unsigned size) {
  while (size-- > 0) out += static_cast<char>(value >> (8 * size));
}

inline std::uint64_t read_big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = (value << 8U) | static_cast<unsigned char>(byte);
  return value;
}

template <typename T>
concept NumberLike = std::unsigned_integral<T> || std::is_enum_v<T>;
template <typename T>
concept HasFields = requires(T value) {
  T::fields(value);
};

class ByteWriter {
 public:
  explicit ByteWriter(std::string& out) : out_(out) {}

  template <NumberLike T>
  void put(T number) {
    auto rest = static_cast<std::uint64_t>(number);
    for (; rest >= 0x80; rest >>= 7U) out_ += static_cast<char>(rest | 0x80U);
    out_ += static_cast<char>(rest);
  }
  void put(Time time) { put(static_cast<std::uint64_t>(time.time_since_epoch().count())); }
  void put(std::string_view bytes) {
    put(bytes.size());
    out_ += bytes;
  }
  void put(const std::string& bytes) { put(std::string_view(bytes)); }
  template <typename Tag>
  void put(const Hash<Tag>& hash) {
    put(hash.empty() ? std::string_view() : hash.bytes());
  }
  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <std::ranges::sized_range List>
  void put(const List& list) {
    put(list.size());
    for (const auto& element : list) put(element);
  }
  template <typename... Field>
  void put(const std::tuple<Field&...>& fields) {
    std::apply([this](const auto&... field) { (this->put(field), ...); }, fields);
  }
  template <HasFields T>
  void put(const T& value) {
    put(T::fields(value));
  }

 private:
  std::string& out_;
};

// Throws Fault::malformed when the bytes run out. A string_view that it fills borrows from them.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  template <NumberLike T>
  void get(T& number) {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(take(1).front());
      if (shift >= 64) fail(Fault::malformed, "a stored number is too long");
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    number = static_cast<T>(value);
  }
  // Arithmetic on a time far beyond the calendar would overflow.
  void get(Time& time) {
    constexpr Milliseconds kFarthest = std::chrono::years(10'000);
    const Milliseconds since(static_cast<std::int64_t>(next_number()));
    if (since < -kFarthest || since > kFarthest) fail(Fault::malformed, "a stored time is absurd");
    time = Time(since);
  }
  void get(std::string_view& bytes) { bytes = take(next_number()); }
  void get(std::string& bytes) { bytes = take(next_number()); }
  template <typename Tag>
  void get(Hash<Tag>& hash) {
    hash = {};
    std::ranges::copy(take(next_number()).substr(0, hash.digest.size()), hash.digest.begin());
  }
  template <typename T>
  void get(std::optional<T>& value) {
    value.reset();
    if (next_number() != 0) get(value.emplace());
  }
  template <std::ranges::sized_range List>
  void get(List& list) {
    list.clear();
    for (std::uint64_t left = next_number(); left > 0; --left) get(list.emplace_back());
  }
  template <typename... Field>
  void get(const std::tuple<Field&...>& fields) {
    std::apply([this](auto&... field) { (this->get(field), ...); }, fields);
  }
  template <HasFields T>
  void get(T& value) {
    get(T::fields(value));
  }

 private:
  std::uint64_t next_number() {
    std::uint64_t number = 0;
    get(number);
    return number;
  }

  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) fail(Fault::malformed, "a stored value is cut short");
    const std::string_view taken = rest_.substr(0, static_cast<std::size_t>(size));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

template <typename T>
std::string to_bytes(const T& value) {
  std::string bytes;
  ByteWriter(bytes).put(value);
  return bytes;
}

template <typename T>
T from_bytes(std::string_view bytes) {
  T value{};
  ByteReader(bytes).get(value);
  return value;
}

}  // namespace redtag
