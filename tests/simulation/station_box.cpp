#include "tests/simulation/station_box.hpp"

#include "agent/station/record_batch.hpp"
#include "tests/support/station_program.hpp"

namespace redtag::simulation {
namespace {

// A timer may always be late, and a link that awaits an ack would poll away most of a run.
constexpr Milliseconds kShortestTimer = 1s;

void copy_card(const Path& from, const Path& to) {
  std::filesystem::remove_all(to);
  std::filesystem::copy(from, to, std::filesystem::copy_options::recursive);
}

}  // namespace

StationBox::StationBox(Stage& stage, Network& network, Config config, StationModel model)
    : stage_(stage),
      network_(network),
      config_(std::move(config)),
      model_(std::move(model)),
      clock_(stage) {
  make_folder(config_.data);
  network_.attach(*this);
}

void StationBox::boot() {
  if (running()) return;
  clock_.reboot();
  station_.emplace(config_, clock_);
  station_->on_change([this] { changed_ = true; });
  station_->write([](Desk&) {});
  fit_quota();
  show_model();
  conversation_.emplace(*station_, static_cast<Transport&>(*this));
  demand(station_->scanning() == (model_.halt().empty() && room_ != Room::none),
         "a reboot of {} changed whether it may scan", name());
}

void StationBox::crash() {
  conversation_.reset();
  station_.reset();
  network_.hang_up(*this);
}

Image StationBox::take_image(const Path& folder) const {
  copy_card(config_.data, folder);
  return {folder, model_};
}

void StationBox::put_back(const Image& image) {
  copy_card(image.data, config_.data);
  model_ = image.model;
}

void StationBox::enrol_as(const Config& enrolled) {
  config_.station_id = enrolled.station_id;
  config_.mqtt = enrolled.mqtt;
}

void StationBox::configure_rules(int chapter_limit) {
  config_.rules = compile_rules(rules_up_to(chapter_limit), config_.data);
  station_->reconfigure(config_);
  station_->write([](Desk&) {});
  show_model();
}

void StationBox::set_room(Room room) {
  room_ = room;
  if (!running()) return;
  fit_quota();
  wake({});
}

// These stores are far too small to reach any quota that could be configured.
void StationBox::fit_quota() {
  std::uint64_t used = 0;
  station_->read([&](Desk& desk) { used = desk.store.tables().bytes_used(); });
  Config fitted = config_;
  if (room_ != Room::plenty) fitted.quota_bytes = room_ == Room::tight ? used + used / 5 : 1;
  station_->reconfigure(std::move(fitted));
}

void StationBox::submit(const std::vector<std::uint64_t>& papers, const Paperwork& paperwork,
                        const PageHash& page, const Path& image) {
  RecordBatch batch;
  for (const std::uint64_t number : papers) batch.add({number, paperwork.paper(number).payload});
  Submission submission{.source = {.page = page}, .records = batch.bytes(), .image = image};
  Submission* const only = &submission;
  try {
    station_->submit({&only, 1});
  } catch (const Error& error) {
    if (error.fault() != Fault::full || room_ == Room::plenty) throw;
    return stage_.note("path: intake refused for want of room", name());
  }
  for (const std::uint64_t number : papers) model_.hand_in(number);
  show_model();

  std::string_view verdicts = submission.verdicts;
  for (const std::uint64_t number : papers) {
    const auto due = model_.verdicts().find(number);
    demand(due != model_.verdicts().end() &&
               Json::parse(take_line(verdicts))["verdict"].text() == due->second,
           "the verdict on paper {} is not what is stored", number);
  }
}

std::optional<std::string> StationBox::perform(std::string_view operation,
                                               const std::string& arguments, bool abandon) {
  std::string output;
  Page page;
  try {
    do {
      page = perform_step(*station_, operation_named(operation), Json::parse(arguments), page.next);
      show_model();
      output += page.output;
    } while (!page.next.empty() && !abandon);
  } catch (const Error& error) {
    if (error.fault() != Fault::refused && error.fault() != Fault::not_found) throw;
    stage_.note("path: refused at a station", error.what());
    return std::nullopt;
  }
  return output;
}

std::vector<Json> StationBox::rows(std::string_view operation, const std::string& arguments) {
  const auto output = perform(operation, arguments);
  demand(output.has_value(), "{} refused {} {}", name(), operation, arguments);
  return testing::rows_of(*output);
}

bool StationBox::subscribes_to(const Topic& topic) const {
  return topic.station == id() &&
         (topic.channel == Channel::ack || topic.channel == Channel::command);
}

std::optional<Message> StationBox::on_connected(std::size_t max_packet) {
  stage_.note("network: station connected", name());
  Message will{{id(), Channel::status}, conversation_->begin_session(), true};
  conversation_->on_connected(max_packet);
  wake({});
  return will;
}

void StationBox::on_disconnected() {
  conversation_->on_disconnected();
  wake({});
}

void StationBox::on_message(const Message& message, bool /*retained*/) {
  conversation_->on_message(message.topic.channel, message.payload);
  show_model();
  wake(stage_.up_to(30ms));
}

void StationBox::publish(Channel channel, std::string payload, bool retain) {
  network_.publish(*this, {{id(), channel}, std::move(payload), retain});
}

void StationBox::wake(Milliseconds delay) {
  if (wake_at_ && *wake_at_ <= stage_.now() + delay) return;
  wake_at_ = stage_.now() + delay;
  stage_.after(delay, [this] {
    if (wake_at_ != stage_.now()) return;
    wake_at_.reset();
    if (running()) work();
  });
}

void StationBox::work() {
  if (room_ == Room::tight) fit_quota();
  const bool work_is_left = room_ != Room::plenty || (model_.held() > 0 && model_.halt().empty());
  const bool worked = work_is_left && station_->continue_work();
  show_model();
  const Milliseconds next = conversation_->pump();
  show_model();
  wake(worked || next == 0ms ? 20ms : std::max(next, kShortestTimer));
}

void StationBox::show_model() {
  if (!std::exchange(changed_, false)) return;
  station_->read([&](Desk& desk) {
    while (model_.head().sequence < desk.tally().sequence) {
      stage_.note("path: block written", name());
      model_.follow(desk.store.journal().needed_block(model_.head().sequence + 1));
    }
    demand(desk.store.journal().head() == model_.head(), "{} has lost events", name());
    model_.free_up_to(desk.store.anchor().position());
  });
  wake(20ms);
}

}  // namespace redtag::simulation
