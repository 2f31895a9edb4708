#include "hub/console/downloads.hpp"

#include "hub/audit/audit.hpp"
#include "hub/core/page_archive.hpp"
#include "hub/queries/reports.hpp"

namespace redtag::hub {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kOpaqueType = "application/octet-stream";
constexpr std::size_t kSentAtOnce = std::size_t{256} * 1024;
constexpr std::size_t kMaxNamePartBytes = 40;

struct FileKind {
  std::size_t offset;
  std::string_view magic;
  std::string_view extension;
  // Only what is nothing but pixels has a type of its own.
  std::string_view content_type = kOpaqueType;
};

// The last matches anything.
constexpr std::array<FileKind, 8> kFileKinds{{
    {0, "\x89PNG\r\n\x1a\n", "png", "image/png"},
    {0, "\xff\xd8\xff", "jpg", "image/jpeg"},
    {0, "GIF8", "gif", "image/gif"},
    {8, "WEBPVP8", "webp", "image/webp"},
    {0, "II*\0"sv, "tif"},
    {0, "MM\0*"sv, "tif"},
    {0, "%PDF-", "pdf"},
    {0, "", "bin"},
}};

const FileKind& kind_of_file(const Path& path) {
  constexpr std::size_t kStartBytes = 16;
  std::string start = File::for_reading(path).read(kStartBytes);
  start.resize(kStartBytes);
  return *std::ranges::find_if(kFileKinds, [&](const FileKind& kind) {
    return start.compare(kind.offset, kind.magic.size(), kind.magic) == 0;
  });
}

std::string saved_as(std::string_view name) {
  return fmt::format("Content-Disposition: attachment; filename=\"{}\"\r\n", name);
}

HttpResponse file_response(File file, std::string_view content_type, std::string headers) {
  return {.content_type = content_type,
          .headers = std::move(headers),
          .more = [open = std::make_shared<File>(std::move(file))]() -> std::optional<std::string> {
            std::string bytes = open->read(kSentAtOnce);
            if (bytes.empty()) return std::nullopt;
            return bytes;
          }};
}

}  // namespace

std::string_view image_status(Hub& hub, const PageHash& hash) {
  if (hash.empty()) return "none";
  const PageArchive archive(hub.folder);
  if (!archive.has(hash)) return "missing";
  return kind_of_file(archive.path_of(hash)).content_type == kOpaqueType ? "download" : "inline";
}

// It is written out first, so that a slow reader holds no view of the database.
HttpResponse get_audit(Hub& hub, const Call& call) {
  const auto format = kAuditFormatNames.find(call.parameter("format"));
  if (!format) fail(Fault::usage, "the format must be report, csv or bundle");
  const AuditScope scope{call.parameter("tail"), call.parameter("work_order"),
                         call.parameter("from"), call.parameter("to")};
  File file = File::scratch(hub.folder.root);
  write_audit(hub, scope, *format, call.user.name,
              [&](std::string_view bytes) { file.write(bytes); });
  file.seek(0);

  std::string name = "audit";
  for (std::string part : {scope.tail, scope.work_order, scope.from, scope.to}) {
    std::erase_if(part, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    if (!part.empty()) name += "-" + part.substr(0, kMaxNamePartBytes);
  }
  return file_response(std::move(file), kAuditContentTypes.of(*format),
                       saved_as(name.append(kAuditExtensions.of(*format))));
}

HttpResponse get_page(Hub& hub, const Call& call) {
  const PageArchive archive(hub.folder);
  const PageHash hash = PageHash::parse(call.id).value_or(PageHash{});
  if (!archive.has(hash)) fail(Fault::not_found, "the hub has no image of that page");
  if (!archive.is_sound(hash)) {
    fail(Fault::damaged, "the image of page {} has been changed", hash.hex());
  }
  const Path path = archive.path_of(hash);
  const FileKind& kind = kind_of_file(path);
  const std::string name = fmt::format("page-{}.{}", hash.hex().substr(0, 12), kind.extension);
  return file_response(File::for_reading(path), kind.content_type,
                       kind.content_type == kOpaqueType ? saved_as(name) : "");
}

HttpResponse get_payload(Hub& hub, const Call& call) {
  return {.content_type = kOpaqueType,
          .headers = saved_as("record.txt"),
          .body = payload_of(hub, call.id)};
}

}  // namespace redtag::hub
