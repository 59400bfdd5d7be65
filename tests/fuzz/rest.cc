#include "format/json_reader.h"
#include "format/metadata_json.h"
#include "fuzz/sample.h"
#include "fuzz/target.h"
#include "net/http_client.h"
#include "server/server.h"

namespace bergy::fuzz {
namespace {

using server::Request;
using server::Response;
using Answer = std::function<Response(const Request&)>;

// What the server does in place of listening.
std::function<void(const Answer&)> conversation;

// A line is "METHOD TARGET BODY", or "+NAME VALUE" for a header of the next request.
std::vector<Request> requests_in(std::string_view input) {
  std::vector<Request> requests;
  server::Headers headers;
  for (const std::string& line : pieces_of(input, "\n")) {
    std::string_view rest = line;
    const auto word = [&] {
      const std::string_view taken = rest.substr(0, rest.find(' '));
      rest.remove_prefix(std::min(rest.size(), taken.size() + 1));
      return std::string(taken);
    };
    const std::string first = word();
    if (first.starts_with('+')) {
      headers.emplace_back(to_lower(first.substr(1)), rest);
    } else {
      const std::string target = word();
      requests.push_back({first, target, std::exchange(headers, {}), std::string(rest), "::1"});
    }
  }
  return requests;
}

// Returns whether it was granted.
bool check(const Response& response) {
  const std::string body = response.body ? *response.body : "";
  require(response.status != 500, "no request causes an internal error", body);
  if (!body.empty() && !response.is_gzipped && response.content_type == "application/json") {
    must_accept("a response is JSON",
                [&] { JsonStream::read(body, [](JsonStream& all) { all.parse(); }); });
  }
  return response.status < 400;
}

void check_new_metadata(const MemoryFileIO& io, const MemoryFileIO::Files& before) {
  for (const auto& [location, bytes] : io.files) {
    if (before.contains(location) || !location.ends_with(".metadata.json")) continue;
    if (!accepts([&] { parse_view_metadata(*bytes); })) {
      must_accept("the server can read what it writes", [&] { parse_table_metadata(*bytes); });
    }
  }
}

// Each input meets a new server, whose catalog has the table db.t and the view db.v.
void run(std::string_view input) {
  static const std::vector<Request> preparation = requests_in(format_text(
      "POST /v1/namespaces {{\"namespace\":[\"db\"]}}\n"
      "POST /v1/namespaces/db/register {{\"name\":\"t\",\"metadata-location\":\"{}\"}}\n"
      "POST /v1/namespaces/db/register-view {{\"name\":\"v\",\"metadata-location\":\"{}\"}}",
      sample_location("v3"), sample_location("recent")));
  std::string refusal;
  conversation = [&](const Answer& answer) {
    for (const Request& request : preparation) {
      const Response response = answer(request);
      require(check(response), "the catalog is prepared", *response.body);
    }
    for (const Request& request : requests_in(input)) {
      const Response response = answer(request);
      if (!check(response)) refusal = request.target + ' ' + *response.body;
    }
  };
  const auto io = sample_storage();
  const MemoryFileIO::Files before = io->files;
  Cancellation stop;
  stop.request();
  // Above every level.
  const auto silent = static_cast<server::LogLevel>(UINT8_MAX);
  server::serve(catalog_in_memory(io, 2), {.log_level = silent}, stop);
  check_new_metadata(*io, before);
  if (!refusal.empty()) fail(ErrorKind::InvalidArgument, "{}", refusal);
}

}  // namespace

Target rest_target() {
  return {"rest", run,
          [] { return pieces_of(read_file("tests/fuzz/seeds/requests.txt"), "\n\n"); }};
}

}  // namespace bergy::fuzz

// In place of the product's HTTP client and listener, so that no input can reach a socket.
namespace bergy {

class HttpClient::Pool {};
HttpClient::HttpClient(HttpOptions /*options*/) {}
HttpClient::~HttpClient() = default;
HttpResponse HttpClient::send(const HttpRequest& /*request*/, const Cancellation* /*stop*/) const {
  fuzz::require(false, "no input makes Bergy call a service");
  return {};
}

namespace server {

bool is_loopback(const std::string& /*host*/) { return true; }

class Listener::Core {};
Listener::Listener(const ListenOptions& /*options*/) {}
Listener::~Listener() = default;
std::string Listener::url() const { return "http://127.0.0.1:1"; }
int64_t Listener::connections() const { return 0; }
void Listener::start(Handlers handlers) { fuzz::conversation(handlers.answer); }
void Listener::stop() {}

}  // namespace server
}  // namespace bergy
