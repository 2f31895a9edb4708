#include "agent/cli/inputs.hpp"

#include <optional>

#include "platform/error.hpp"

namespace redtag {

Format format_of(const Arguments& arguments, const std::string& name) {
  return arguments.has("format") ? format_named(arguments.text("format")) : format_of_file(name);
}

bool each_batch(const Arguments& arguments, const std::string& name, const FormatOptions& options,
                Output& output, const std::function<void(const RecordBatch&)>& take) {
  const Format format = format_of(arguments, name);
  std::optional<RecordReader> reader;
  for (RecordBatch batch;; take(batch)) {
    try {
      if (!reader) reader.emplace(open_input(name), format, options);
      if (!reader->fill(batch)) return true;
    } catch (const Error& unreadable) {
      output.warn(fmt::format("redtag: {}", unreadable.what()));
      return false;
    }
    output.progress(
        reader->size() > 0 ? name : "bytes read",
        std::min(reader->bytes_read(), reader->size() > 0 ? reader->size() : UINT64_MAX),
        reader->size());
  }
}

}  // namespace redtag
