#include "agent/api/upload.hpp"

#include <set>

#include "agent/formats/json_lines.hpp"
#include "agent/station/record_batch.hpp"
#include "agent/station/requests.hpp"

namespace redtag {
namespace {

// For all open uploads together.
constexpr std::size_t kVerdictBytesInMemory = std::size_t{256} * 1024;
constexpr std::uint64_t kVerdictBytesPerRead = std::uint64_t{64} * 1024;
constexpr std::size_t kMaxRequestIdBytes = 128;

// Most clients read nothing until they have sent everything, so the verdicts wait for the end of
// the request: in memory while they are few, and then in a file with no name.
class Upload : public std::enable_shared_from_this<Upload> {
 public:
  Upload(std::shared_ptr<HttpExchange> exchange, Station& station, CommitQueue& commits)
      : exchange_(std::move(exchange)), station_(station), commits_(commits) {
    for (const auto& [name, value] : exchange_->request().query) take_parameter(name, value);
    check_source(submission_.source);
    if (!request_id_.empty()) begin_request();
    ++uploads_open;
  }
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;
  ~Upload() {
    --uploads_open;
    end_request();
  }

  void read() {
    const std::size_t kept = splitter_.bytes_kept() + batch_.bytes().size();
    exchange_->read(kept, [self = shared_from_this()](std::string_view bytes, bool last) {
      self->split(bytes, last);
    });
  }

 private:
  void take_parameter(std::string_view name, std::string_view value) {
    if (name == "page_hash") {
      if (!value.empty()) submission_.source.page = parse_page_hash(value);
    } else if (name == "job") {
      submission_.source.job = value;
    } else if (name == "request_id") {
      request_id_ = value;
    } else if (name == "file") {
      submission_.source.file = value;
    } else if (const auto report = kReportNames.find(value); name == "report" && report) {
      submission_.report = *report;
    } else {
      fail(Fault::usage,
           "{} is not understood; the parameters are page_hash, job, file, request_id and "
           "report=all|failures|refused",
           shortened(name, 80));
    }
  }

  // Two tries at once would both take the same records.
  void begin_request() {
    if (request_id_.size() > kMaxRequestIdBytes) {
      fail(Fault::usage, "a request_id has at most {} bytes", kMaxRequestIdBytes);
    }
    if (!requests_open.insert(request_id_).second) {
      fail(Fault::refused, "a request with this request_id is still under way; try again");
    }
    submission_.bookmark = [this](Desk& desk, const Submission& taken) {
      remember_request(desk, request_id_, {taken.began_after, desk.tally().sequence});
    };
  }

  void end_request() { requests_open.erase(std::exchange(request_id_, {})); }

  // Gives the verdicts again for the records that an earlier try had taken.
  void skip_taken_records() {
    if (!earlier_) station_.read([&](Desk& desk) { earlier_.emplace(desk, request_id_); });
    while (earlier_->any_left() && !submission_.records.empty()) {
      station_.read([&](Desk& desk) { earlier_->repeat_verdicts(desk, submission_); });
      spill_if_many();
    }
  }

  void split(std::string_view bytes, bool last) {
    const RecordSink keep = [this](const Record& record) { batch_.add(record); };
    ended_ = last;
    try {
      splitter_.feed(bytes, keep);
      if (last) splitter_.finish(keep);
    } catch (const Error& unreadable) {
      response_ = error_response(unreadable);
      ended_ = true;
    }
    // The open uploads share the memory of one batch.
    if (!ended_ && batch_.bytes().size() < RecordBatch::kFullBytes / uploads_open) return read();
    submission_.records = batch_.bytes();
    if (!request_id_.empty()) skip_taken_records();
    carry_on();
  }

  void carry_on() {
    if (!submission_.records.empty()) {
      return commits_.add(submission_, [self = shared_from_this()](const std::exception* failure) {
        self->after_commit(failure);
      });
    }
    // Unlike `clear`, this gives its memory back.
    std::exchange(batch_, {});
    ended_ ? respond() : read();
  }

  void after_commit(const std::exception* failure) {
    try {
      if (failure == nullptr) spill_if_many();
    } catch (const Error& unwritable) {
      return after_commit(&unwritable);
    }
    if (failure == nullptr) return carry_on();
    response_ = error_response(*failure);
    respond();
  }

  void spill_if_many() {
    if (submission_.verdicts.size() <= kVerdictBytesInMemory / uploads_open) return;
    if (!spilled_) spilled_ = File::scratch(station_.config().data);
    spilled_.write(submission_.verdicts);
    spilled_bytes_ += submission_.verdicts.size();
    std::string().swap(submission_.verdicts);
  }

  // After a failure, the verdicts of the records that were taken come before the error's row.
  void respond() {
    end_request();
    response_.headers =
        fmt::format("Redtag-State: {}\r\n", station_.stop_cause() ? "halted" : "scanning");
    submission_.verdicts += std::exchange(response_.body, {});
    if (spilled_) {
      spilled_.seek(0);
      response_.more = [self = shared_from_this()] { return self->next_verdicts(); };
    } else {
      response_.body = std::move(submission_.verdicts);
    }
    // The connection must not be kept alive by the response that it holds.
    std::exchange(exchange_, nullptr)->respond(std::move(response_));
  }

  std::optional<std::string> next_verdicts() {
    if (spilled_bytes_ == 0) {
      if (submission_.verdicts.empty()) return std::nullopt;
      return std::exchange(submission_.verdicts, {});
    }
    const auto size = static_cast<std::size_t>(std::min(spilled_bytes_, kVerdictBytesPerRead));
    spilled_bytes_ -= size;
    return spilled_.read(size);
  }

  static inline std::size_t uploads_open = 0;
  static inline std::set<std::string> requests_open;

  std::shared_ptr<HttpExchange> exchange_;
  Station& station_;
  CommitQueue& commits_;
  JsonLinesSplitter splitter_;
  RecordBatch batch_;
  Submission submission_;
  std::string request_id_;
  std::optional<EarlierTries> earlier_;
  bool ended_ = false;
  File spilled_;
  std::uint64_t spilled_bytes_ = 0;
  HttpResponse response_;
};

}  // namespace

void serve_records(const std::shared_ptr<HttpExchange>& exchange, Station& station,
                   CommitQueue& commits) {
  std::make_shared<Upload>(exchange, station, commits)->read();
}

}  // namespace redtag
