#include "agent/hotfolder/take.hpp"

#include "agent/formats/framing.hpp"

namespace redtag::hotfolder {
namespace {

using Trust = SnapshotReader::Trust;

// A stray document must not become a thousand quarantined lines and a halt.
Format format_for(const HotFolderConfig& folder, const std::string& name, const File& file) {
  if (folder.format) return *folder.format;
  if (has_record_extension(name)) return format_of_file(name);
  file.seek(0);
  const std::string opening = file.read(4096);
  const std::string_view text = after_framing(opening);
  if (!text.empty() && !text.starts_with('{') && !text.starts_with('[')) {
    fail(Fault::refused,
         "it is not JSON Lines, and its name does not end in .json, .jsonl, .csv or .tsv; rename "
         "it, or set the folder's format");
  }
  return Format::json_lines;
}

}  // namespace

Take::Take(const HotFolderConfig& folder, const Shelves& shelves, Arrival arrival,
           Transaction& store, std::shared_ptr<const FormatOptions> options)
    : folder_(folder),
      shelves_(shelves),
      arrival_(std::move(arrival)),
      options_(std::move(options)),
      path_(folder.path / arrival_.name),
      bookmark_(shelves.bookmark_of(store, arrival_.name)) {
  submission_.bookmark = [this](Desk& desk, const Submission& draft) { mark(desk.store, draft); };
}

void Take::read(Milliseconds deadline) {
  batch_.clear();
  do {
    step();
  } while (state_ == State::reading && !batch_.full() && system_clock().uptime() < deadline);

  // What was read of a file that is being rewritten may be part old and part new.
  if (file_ && stamp_of(file_) != arrival_.stamp) {
    batch_.clear();
    state_ = State::wants_more;
  }
  if (state_ != State::reading) {
    reader_.reset();
    file_ = File();
    image_ = File();
  }
  bookmark_.stamp = arrival_.stamp;
  bookmark_.image = arrival_.image;
  bookmark_.marker = arrival_.marker;
  submission_.source = {path_, bookmark_.job, bookmark_.page};
  submission_.records = batch_.bytes();
  submission_.report = bookmark_.failures_full() ? Report::refused : Report::failures;
  submission_.totals = bookmark_.totals;
  if (!page_.empty()) submission_.image = folder_.path / arrival_.image->name;
}

void Take::step() {
  try {
    if (!file_) return open();
    if (image_) return hash_image();
    reader_ ? read_records() : begin_records();
  } catch (const Error& error) {
    if (error.fault() == Fault::full) throw;
    // The rest of the file may yet come, or its permissions, and it must not hold up the others.
    const bool final = arrival_.overdue || arrival_.stamp.kind != FileStamp::Kind::file ||
                       (trust_ == Trust::finished && error.fault() == Fault::refused);
    if (final) return end(error.what());
    state_ = State::wants_more;
  }
}

void Take::open() {
  trust_ = Trust::open;
  if (arrival_.stamp.kind != FileStamp::Kind::file) {
    fail(Fault::refused, "it is a link, a pipe or a device, and only regular files are read");
  }
  file_ = open_plain_file(path_);
  if (arrival_.overdue) {
    trust_ = Trust::finished;
  } else if (!has_writer(file_)) {
    trust_ = arrival_.declared ? Trust::finished : Trust::settled;
  }
  if (!arrival_.image) return;
  image_ = open_plain_file(folder_.path / arrival_.image->name);
  if (!arrival_.overdue && (image_.size() == 0 || has_writer(image_))) state_ = State::wants_more;
}

void Take::hash_image() {
  const std::string chunk = image_.read(std::size_t{256} * 1024);
  image_hash_.add(chunk);
  if (!chunk.empty()) return;
  if (stamp_of(image_) != arrival_.image->stamp) state_ = State::wants_more;
  if (arrival_.image->stamp.size > 0) page_ = {image_hash_.finish()};
  image_ = File();
}

void Take::begin_records() {
  // The same words read from another page are another record.
  if (!page_.empty() && !bookmark_.page.empty() && page_ != bookmark_.page) start_afresh();
  if (!page_.empty()) bookmark_.page = page_;
  passed_ = {};
  caught_up_ = bookmark_.place.records == 0;
  reader_.emplace(file_, arrival_.stamp.size, format_for(folder_, arrival_.name, file_), *options_,
                  trust_);
}

void Take::read_records() {
  using enum SnapshotReader::Progress;
  const auto progress = reader_->step([this](const Record& record) { offer(record); });
  const bool has_records = !batch_.empty() || (caught_up_ ? bookmark_.place : passed_).records > 0;
  if (progress == cut_short || (progress == ended && !has_records && trust_ != Trust::finished)) {
    state_ = State::wants_more;
  } else if (is_another_file_ || (progress == ended && !caught_up_)) {
    start_afresh();
  } else if (progress == ended) {
    end("");
  }
}

void Take::offer(const Record& record) {
  if (caught_up_) return batch_.add(record);
  if (is_another_file_) return;
  passed_.pass(record);
  Place& taken = bookmark_.place;
  if (passed_.records < taken.records) return;
  if (passed_.digest == taken.digest) {
    caught_up_ = true;
  } else if (taken.records > 1 && passed_.digest_before_last == taken.digest_before_last) {
    // Only the last record differs, as when an overdue half line has been finished after all.
    taken = {taken.records - 1, taken.digest_before_last};
    caught_up_ = true;
    batch_.add(record);
  } else {
    is_another_file_ = true;
  }
}

void Take::start_afresh() {
  bookmark_.reason = "another file took its name; these records had been taken by then";
  shelves_.write_lone_receipt(bookmark_);
  bookmark_ = shelves_.new_bookmark(arrival_.name);
  is_another_file_ = false;
  reader_.reset();
}

void Take::end(const std::string& reason) {
  bookmark_.reason = reason;
  state_ = State::complete;
}

void Take::mark(Transaction& store, const Submission& draft) {
  draft_ = bookmark_;
  for (std::string_view rest = submission_.records; rest.size() > draft.records.size();) {
    draft_.place.pass(RecordBatch::take(rest));
  }
  draft_.totals = draft.totals;
  draft_.add_failures(draft.verdicts);
  shelves_.bookmarks().save(store, draft_);
}

void Take::committed() {
  std::swap(bookmark_, draft_);
  submission_.source.job = bookmark_.job;
  submission_.verdicts.clear();
}

}  // namespace redtag::hotfolder
