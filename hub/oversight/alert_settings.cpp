#include "hub/oversight/alert_settings.hpp"

#include "platform/json.hpp"

namespace redtag::hub {
namespace {

Webhook webhook_in(const Json& json, const Folder& folder) {
  json.allow_only({"url", "token", "ca"});
  Webhook webhook{json["url"].text(), json["token"].text_or()};
  if (json["ca"]) webhook.ca = folder.root / json["ca"].text();
  if (!Webhook::is_safe_url(webhook.url)) {
    json["url"].reject("must be an https:// address, or http:// on loopback");
  }
  if (printable(webhook.token) != webhook.token) json["token"].reject("must be one line of text");
  return webhook;
}

}  // namespace

AlertSettings AlertSettings::read(const Folder& folder) {
  const std::string text = read_file(folder.settings(), std::size_t{1} << 20U);
  return in_context(folder.settings().string(), [&] {
    AlertSettings settings;
    const Json json = Json::parse(text, Fault::usage)["alerts"];
    json.allow_only({"silent_minutes", "open_days", "webhook"});
    settings.silent_minutes = json["silent_minutes"].number_or(settings.silent_minutes, 1, 525'600);
    settings.open_days = json["open_days"].number_or(settings.open_days, 1, 3650);
    if (json["webhook"]) settings.webhook = webhook_in(json["webhook"], folder);
    return settings;
  });
}

}  // namespace redtag::hub
