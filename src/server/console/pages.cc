#include "base/compression.h"
#include "server/console/assets.h"
#include "server/console/console.h"

namespace bergy::server::console {
namespace {

constexpr std::string_view kIndex = "/index.html";
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

Response serve_asset(const Asset& asset, const Call& call) {
  // The name of a file in /assets/ changes with its content.
  const bool is_immutable = asset.path.starts_with("/assets/");
  const std::string tag = format_text("W/\"{:08x}\"", crc32_of(asset.gzip));
  Response response{
      .content_type = asset.content_type,
      .headers = {{"Cache-Control", is_immutable ? "max-age=31536000, immutable" : "no-cache"},
                  {"ETag", tag},
                  {"Content-Security-Policy", kPolicy},
                  {"X-Content-Type-Options", "nosniff"},
                  {"X-Frame-Options", "DENY"},
                  {"Referrer-Policy", "same-origin"},
                  {"Cross-Origin-Resource-Policy", "same-origin"}}};
  if (call.request.header("if-none-match").value_or("").contains(tag)) {
    response.status = 304;
    return response;
  }
  std::string scratch;
  response.is_gzipped = call.request.accepts_gzip();
  response.body = std::make_shared<const std::string>(
      response.is_gzipped ? asset.gzip : decompress(Codec::Gzip, asset.gzip, scratch));
  return response;
}

}  // namespace

std::vector<Route> page_routes() {
  std::vector<Route> routes;
  for (const Asset& asset : assets()) {
    for (const std::string_view method : {"GET", "HEAD"}) {
      routes.push_back({method, asset.path == kIndex ? "/" : asset.path, "consolePage",
                        Privilege::Public, nullptr, std::bind_front(serve_asset, asset)});
    }
  }
  return routes;
}

}  // namespace bergy::server::console
