#include "agent/formats/decoder.hpp"

#include <iconv.h>

#include <array>
#include <cstdint>

#include "agent/formats/framing.hpp"
#include "platform/error.hpp"
#include "platform/text.hpp"

namespace redtag {
namespace {

struct UnicodeForm {
  std::string_view name;
  Decoder::Marks marks;
};

constexpr std::array kUnicodeForms{
    UnicodeForm{"UTF-8", {kByteOrderMark, "\r", "\n"}},
    UnicodeForm{"UTF-16LE", {"\xFF\xFE", {"\r\0", 2}, {"\n\0", 2}}},
    UnicodeForm{"UTF-16BE", {"\xFE\xFF", {"\0\r", 2}, {"\0\n", 2}}},
};

}  // namespace

Decoder::Decoder(std::string_view opening, const std::string& fallback)
    : encoding_(fallback), marks_{{}, "\r", "\n"} {
  for (const UnicodeForm& form : kUnicodeForms) {
    if (opening.starts_with(form.marks.byte_order)) encoding_ = form.name;
  }
  for (const UnicodeForm& form : kUnicodeForms) {
    if (lower_case(encoding_) == lower_case(form.name)) marks_ = form.marks;
  }
  if (marks_.byte_order == kByteOrderMark) return;
  iconv_t converter = iconv_open("UTF-8", encoding_.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail(Fault::refused, "this system's iconv cannot read {}", printable(encoding_));
  }
  converter_.reset(converter);
}

void Decoder::Close::operator()(void* converter) const { iconv_close(converter); }

bool Decoder::can_read(const std::string& encoding) {
  // An empty name means the locale's, and a suffix such as //IGNORE would drop characters.
  if (encoding.empty() || encoding.find('/') != std::string::npos) return false;
  try {
    Decoder decoder({}, encoding);
    return decoder.decode(decoder.marks().lf) == "\n";
  } catch (const Error&) {
    return false;
  }
}

std::optional<std::string_view> Decoder::decode(std::string_view bytes) {
  if (!converter_) return is_utf8(bytes) ? std::optional(bytes) : std::nullopt;
  constexpr std::size_t kMostGrowth = 4;
  std::string source(bytes);
  text_.resize(kMostGrowth * (source.size() + 1));
  char* in = source.data();
  char* out = text_.data();
  std::size_t in_left = source.size();
  std::size_t out_left = text_.size();
  // The second call gives out a last letter that was waiting for a combining mark.
  if (iconv(converter_.get(), &in, &in_left, &out, &out_left) != 0 ||
      iconv(converter_.get(), nullptr, nullptr, &out, &out_left) != 0) {
    return std::nullopt;
  }
  return std::string_view(text_.data(), text_.size() - out_left);
}

}  // namespace redtag
