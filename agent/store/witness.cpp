#include "agent/store/witness.hpp"

#include <fcntl.h>

#include "agent/store/lmdb.hpp"

namespace redtag {
namespace {

constexpr std::size_t kMaxWitnessBytes = std::size_t{1} << 20U;

// It is written over the last one, whose end may stay behind it.
struct CheckedWitness {
  std::string_view bytes;
  std::uint32_t checksum = 0;

  static auto fields(auto& self) { return std::tie(self.bytes, self.checksum); }
};

}  // namespace

std::optional<Witness> Witness::read(const Path& folder) {
  try {
    const std::string file = read_file(folder / kFile, kMaxWitnessBytes);
    const auto checked = from_bytes<CheckedWitness>(file);
    if (checked.checksum != row_checksum(kFile, checked.bytes)) return std::nullopt;
    return from_bytes<Witness>(checked.bytes);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Witness::write(const Path& folder, File& file) const {
  try {
    if (!file) file = File::open(folder / kFile, O_WRONLY | O_CREAT, 0660);
    const std::string bytes = to_bytes(*this);
    file.seek(0);
    file.write(to_bytes(CheckedWitness{bytes, row_checksum(kFile, bytes)}));
  } catch (const Error&) {
    file = File();
  }
}

}  // namespace redtag
