#include "agent/formats/correction_text.hpp"

#include "platform/error.hpp"

namespace redtag {

CorrectionText::CorrectionText(std::string_view text, Format format, const FormatOptions& options) {
  constexpr std::size_t kMaxRecords = 1000;
  if (text.size() > kMaxRecordBytes) fail(Fault::refused, "a correction may have at most 1 MiB");

  std::size_t extracted = 0;
  const RecordSink keep = [&](Record record) {
    extracted += record.fields.size();
    if (record.oversize || extracted > kMaxRecordBytes) {
      fail(Fault::refused, "a correction's fields may have at most 1 MiB");
    }
    if (records_.size() == kMaxRecords) {
      fail(Fault::refused, "a correction may have at most {} records", kMaxRecords);
    }
    for (std::string_view* part :
         {&record.payload, &record.format, &record.fields, &record.reading}) {
      *part = texts_.emplace_back(*part);
    }
    records_.push_back(record);
  };
  const auto splitter = make_splitter(format, options);
  for (bool again = true; again;) {
    again = splitter->surveying();
    splitter->feed(text, keep);
    splitter->finish(keep);
  }
  if (records_.empty()) fail(Fault::refused, "the correction holds no record");
}

}  // namespace redtag
