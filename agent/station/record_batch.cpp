#include "agent/station/record_batch.hpp"

#include "platform/bytes.hpp"

namespace redtag {

namespace {

auto parts_of(auto& record) {
  return std::tie(record.line, record.payload, record.format, record.fields, record.reading,
                  record.oversize);
}

}  // namespace

[[gnu::flatten]] void RecordBatch::add(const Record& record) {
  ByteWriter(bytes_).put(parts_of(record));
}

[[gnu::flatten]] Record RecordBatch::take(std::string_view& bytes) {
  ByteReader reader(bytes);
  Record record;
  reader.get(parts_of(record));
  bytes = reader.rest();
  if (record.payload.size() > kMaxRecordBytes) fail(Fault::malformed, "a record is too large");
  return record;
}

}  // namespace redtag
