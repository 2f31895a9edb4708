#include "hub/service/service.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <csignal>

#include "hub/commands/dispatcher.hpp"
#include "hub/oversight/notifier.hpp"
#include "hub/sync/receiver.hpp"
#include "hub/trust/authority.hpp"
#include "platform/drafts.hpp"
#include "platform/folder_owner.hpp"
#include "platform/log.hpp"
#include "platform/loop/event_loop.hpp"
#include "platform/mqtt/mqtt_client.hpp"

namespace redtag::hub {
namespace {

// Other processes queue commands, so the database is asked this often.
constexpr Milliseconds kTick{50};
constexpr Milliseconds kBetweenChecks = std::chrono::hours(24);
// Bounds how long one commit keeps acks, results and other writers waiting.
constexpr std::size_t kBytesPerCommit = std::size_t{1} << 20U;
constexpr std::size_t kMessagesPerCommit = 256;
constexpr std::size_t kQueuedBytes = std::size_t{64} << 20U;

File lock_for_run(const Folder& folder) {
  File lock = File::open(folder.run_lock(), O_RDWR | O_CREAT);
  if (flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    fail(Fault::refused, "a hub is already running in {}", folder.root.string());
  }
  return lock;
}

MqttOptions broker_options(const Folder& folder) {
  return {.url = Settings::read(folder).url,
          .ca = folder.certificate("ca"),
          .certificate = folder.certificate("hub"),
          .key = folder.key("hub"),
          .client_id_prefix = "redtag-hub",
          .subscriptions = {topic_of("+", Channel::journal), topic_of("+", Channel::result),
                            topic_of("+", Channel::status), topic_of("+", Channel::page)},
          .max_incoming_packet = kMaxMessageBytes,
          .max_incoming_bytes = kQueuedBytes,
          .max_outgoing_bytes = kQueuedBytes};
}

class Service {
 public:
  Service(Hub& hub, EventLoop& loop)
      : hub_(hub),
        loop_(loop),
        receiver_(hub, publisher(),
                  [this](const std::string& station, const Receipt& receipt) {
                    dispatcher_.on_list_receipt(station, receipt);
                  }),
        dispatcher_(hub, publisher()),
        tick_(loop),
        checks_(loop),
        client_(
            broker_options(hub.folder), [&loop](Callback work) { loop.post(std::move(work)); },
            handlers()) {
    tick();
    check_certificates();
  }

 private:
  Publish publisher() {
    return [this](const std::string& topic, std::string payload) {
      client_.publish(topic, std::move(payload));
    };
  }

  MqttHandlers handlers() {
    const auto on_connected = [this](std::size_t max_packet_size) {
      log(LogLevel::info, "hub.connected", "receiving from the broker");
      connected_ = true;
      problem_.clear();
      dispatcher_.connected(max_packet_size);
    };
    const auto on_disconnected = [this](const std::string& reason) {
      connected_ = false;
      if (std::exchange(problem_, reason) != reason) {
        log(LogLevel::warning, "hub.disconnected", reason);
      }
    };
    const auto on_message = [this](const std::string& topic, const std::string& payload,
                                   bool retained) {
      gather({topic, payload, retained});
    };
    const auto on_rejected = [](const std::string& topic, const std::string& reason) {
      log(LogLevel::warning, "hub.publish_refused", fmt::format("{}: {}", topic, reason));
    };
    return {on_connected, on_disconnected, on_message, on_rejected};
  }

  // The commit is posted behind the messages that have already come, so they share it.
  void gather(Incoming message) {
    if (gathered_.empty()) loop_.post([this] { commit(); });
    gathered_bytes_ += message.payload.size();
    gathered_.push_back(std::move(message));
    if (gathered_bytes_ >= kBytesPerCommit || gathered_.size() >= kMessagesPerCommit) commit();
  }

  void commit() {
    if (gathered_.empty()) return;
    gathered_bytes_ = 0;
    survive([this] { receiver_.receive(std::exchange(gathered_, {})); });
    dispatch();
  }

  void dispatch() {
    if (connected_) survive([this] { dispatcher_.dispatch(); });
  }

  void tick() {
    dispatch();
    receiver_.forget_stale_pieces();
    tick_.after(kTick, [this] { tick(); });
  }

  void check_certificates() {
    survive([this] {
      for (const std::string& warning : certificate_warnings(hub_)) {
        log(LogLevel::warning, "certificate.expiring", warning);
      }
    });
    checks_.after(kBetweenChecks, [this] { check_certificates(); });
  }

  // A full disk may clear. Nothing was acked, so the stations will send it all again.
  static void survive(const Callback& work) {
    try {
      work();
    } catch (const std::exception& failure) {
      log(LogLevel::error, "hub.failed", failure.what());
    }
  }

  Hub& hub_;
  EventLoop& loop_;
  Receiver receiver_;
  Dispatcher dispatcher_;
  Timer tick_;
  Timer checks_;
  std::vector<Incoming> gathered_;
  std::size_t gathered_bytes_ = 0;
  bool connected_ = false;
  std::string problem_;
  MqttClient client_;
};

}  // namespace

void run_hub(Hub& hub, const ConsoleOptions& console_options) {
  const AsFolderOwner owner(hub.folder.root);
  const File lock = lock_for_run(hub.folder);
  remove_abandoned_drafts_below(hub.folder.root);
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  EventLoop loop;
  for (const int signal : {SIGINT, SIGTERM}) loop.on_signal(signal, [&] { loop.stop(); });
  const Console console(hub.folder, hub.clock, console_options);
  log(LogLevel::info, "console.listening", console.url());
  Service service(hub, loop);
  const std::jthread alerts = watch_alerts(hub.folder);
  log(LogLevel::info, "hub.started", hub.folder.root.string());
  loop.run();
}

}  // namespace redtag::hub
