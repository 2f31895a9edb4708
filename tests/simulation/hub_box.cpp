#include "tests/simulation/hub_box.hpp"

namespace redtag::simulation {
namespace {

constexpr Milliseconds kHubTick = 400ms;

void copy_pages(const hub::Folder& from, const hub::Folder& to) {
  std::filesystem::remove_all(to.pages());
  if (exists(from.pages())) std::filesystem::copy(from.pages(), to.pages());
}

}  // namespace

HubBox::Service::Service(HubBox& box)
    : hub(box.folder_.root, box.clock_),
      receiver(hub, box.publisher()),
      dispatcher(hub, box.publisher()) {}

HubBox::HubBox(Stage& stage, Network& network, Chronicle& chronicle, Path folder)
    : stage_(stage),
      network_(network),
      chronicle_(chronicle),
      folder_{std::move(folder)},
      backup_{folder_.root.parent_path() / "backup"},
      clock_(stage) {
  network_.attach(*this);
  tick();
}

void HubBox::boot() {
  if (!running()) service_.emplace(*this);
}

void HubBox::crash() {
  service_.reset();
  network_.hang_up(*this);
}

void HubBox::back_up() {
  std::filesystem::remove_all(backup_.root);
  make_folder(backup_.root);
  hub().database.copy_to(backup_.database());
  copy_pages(folder_, backup_);
  backed_up_ = decisions_;
}

void HubBox::restore() {
  const std::vector<WrittenBlock*> held = blocks_held();
  crash();
  std::filesystem::copy_file(backup_.database(), folder_.database(),
                             std::filesystem::copy_options::overwrite_existing);
  copy_pages(backup_, folder_);
  decisions_ = backed_up_.value();
  restored_ = true;
  boot();
  for (WrittenBlock* block : held) block->lost_with_hub |= folded(block->end) == 0;
}

std::vector<WrittenBlock*> HubBox::blocks_held() {
  std::vector<WrittenBlock*> held;
  for (auto& [hash, block] : chronicle_.blocks) {
    if (folded(block.end) != 0) held.push_back(&block);
  }
  return held;
}

std::vector<Json> HubBox::rows(const std::function<void(hub::Hub&, const hub::Rows&)>& report) {
  std::vector<Json> all;
  report(hub(), [&](const hub::Fill& fill) { all.push_back(Json::parse(json_object(fill))); });
  return all;
}

std::uint64_t HubBox::folded(const Position& end) {
  return hub().database.blocks.find(end).value_or(hub::StoredBlock{}).folded;
}

EntryFacts& HubBox::decided(const std::string& quarantine_key) {
  chronicle_.decided.insert(quarantine_key);
  return decisions_.facts[hub().database.blocks.last_folded()].entries[quarantine_key];
}

void HubBox::witness(const Ack& ack) {
  if (ack.rewind) stage_.note("path: rewind asked", std::to_string(number_of(ack.held.sequence)));
  if (ack.lacks != Position{}) stage_.note("path: gap offered");
  if (!ack.forked.empty()) stage_.note("path: fork named", ack.forked);
  demand(ack.held == Position{} || folded(ack.held) != 0, "the hub acked event {} and lacks it",
         number_of(ack.held.sequence));
  chronicle_.walk_back(ack.held, [](WrittenBlock& block) { block.acked = true; });
}

hub::Publish HubBox::publisher() {
  return [this](const std::string& topic, std::string payload) {
    publish(Topic::parse(topic).value(), std::move(payload));
  };
}

void HubBox::publish(const Topic& topic, std::string payload) {
  if (topic.channel == Channel::ack) {
    const Envelope envelope = Envelope::reopen(payload);
    if (envelope.claims["type"].text() == "ack") witness(Ack::from(envelope));
  }
  network_.publish(*this, {topic, std::move(payload)});
}

bool HubBox::subscribes_to(const Topic& topic) const {
  return topic.channel != Channel::ack && topic.channel != Channel::command;
}

std::optional<Message> HubBox::on_connected(std::size_t max_packet) {
  stage_.note("network: hub connected");
  service_->connected = true;
  service_->dispatcher.connected(max_packet);
  return std::nullopt;
}

void HubBox::on_message(const Message& message, bool retained) {
  if (service_->gathered.empty()) stage_.after(stage_.up_to(100ms), [this] { commit(); });
  service_->gathered.push_back(
      {topic_of(message.topic.station, message.topic.channel), message.payload, retained});
}

void HubBox::commit() {
  if (!running() || service_->gathered.empty()) return;
  service_->receiver.receive(std::exchange(service_->gathered, {}));
  if (service_->connected) service_->dispatcher.dispatch();
}

void HubBox::tick() {
  stage_.after(kHubTick, [this] { tick(); });
  if (running() && service_->connected) service_->dispatcher.dispatch();
}

}  // namespace redtag::simulation
