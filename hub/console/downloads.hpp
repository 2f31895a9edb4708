#pragma once

#include "hub/console/routes.hpp"

// The answers that are files. What a scanner made is never given a type that a browser would run.
namespace redtag::hub {

// "none", "missing", "inline" or "download".
std::string_view image_status(Hub& hub, const PageHash& hash);

HttpResponse get_audit(Hub& hub, const Call& call);
HttpResponse get_page(Hub& hub, const Call& call);
HttpResponse get_payload(Hub& hub, const Call& call);

}  // namespace redtag::hub
