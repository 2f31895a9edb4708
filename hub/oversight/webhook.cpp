#include "hub/oversight/webhook.hpp"

#include <curl/curl.h>

#include <memory>

#include "platform/error.hpp"

namespace redtag::hub {
namespace {

constexpr long kWebhookSeconds = 10;

std::string url_part(CURLU* url, CURLUPart which) {
  char* part = nullptr;
  curl_url_get(url, which, &part, 0);
  const std::unique_ptr<char, decltype(&curl_free)> owned(part, curl_free);
  return part == nullptr ? "" : lower_case(part);
}

std::size_t discard_answer(char* /*bytes*/, std::size_t size, std::size_t count, void* /*state*/) {
  return size * count;
}

int abort_on_stop(void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

bool Webhook::is_safe_url(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return false;
  const std::string scheme = url_part(parsed.get(), CURLUPART_SCHEME);
  const std::string host = url_part(parsed.get(), CURLUPART_HOST);
  return scheme == "https" ||
         (scheme == "http" && (host == "127.0.0.1" || host == "[::1]" || host == "localhost"));
}

std::optional<std::string> Webhook::post(std::string_view json, const std::stop_token& stop) const {
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> request(curl_easy_init(),
                                                                    curl_easy_cleanup);
  const auto set = [&](CURLoption option, auto value) {
    const CURLcode result = curl_easy_setopt(request.get(), option, value);
    if (result != CURLE_OK) fail(Fault::system, "libcurl: {}", curl_easy_strerror(result));
  };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROXY, "");
  set(CURLOPT_USERAGENT, "redtag-hub");
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_POSTFIELDSIZE, static_cast<long>(json.size()));
  set(CURLOPT_POSTFIELDS, json.data());
  set(CURLOPT_WRITEFUNCTION, discard_answer);
  set(CURLOPT_TIMEOUT, kWebhookSeconds);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, abort_on_stop);
  set(CURLOPT_XFERINFODATA, &stop);
  if (!token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, token.c_str());
  }
  if (!ca.empty()) {
    set(CURLOPT_CAINFO, ca.c_str());
    set(CURLOPT_CAPATH, nullptr);
  }

  const CURLcode result = curl_easy_perform(request.get());
  if (result != CURLE_OK) return curl_easy_strerror(result);
  long status = 0;
  curl_easy_getinfo(request.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 == 2) return std::nullopt;
  return fmt::format("it answered {}{}", status,
                     status / 100 == 3 ? ", and redirects are not followed" : "");
}

}  // namespace redtag::hub
