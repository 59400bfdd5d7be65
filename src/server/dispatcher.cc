#include "server/dispatcher.h"

#include <algorithm>
#include <chrono>
#include <new>

#include "server/log.h"
#include "server/metrics.h"
#include "server/refusal.h"
#include "server/routes/messages.h"

namespace bergy::server {
namespace {

using Segments = std::vector<std::string_view>;

// Before any decoding, so that a name may hold a slash.
Segments segments_of(std::string_view path) {
  Segments segments;
  while (path.starts_with('/')) {
    path.remove_prefix(1);
    segments.push_back(path.substr(0, path.find('/')));
    path.remove_prefix(segments.back().size());
  }
  return segments;
}

bool matches(const Segments& pattern, const Segments& segments) {
  return std::ranges::equal(pattern, segments, [](std::string_view wanted, std::string_view given) {
    return wanted.starts_with('{') ? !given.empty() : wanted == given;
  });
}

// Java spells a space as `+` and a plus as `%2B`. For everyone else a plus in a path is a plus.
bool spells_space_as_plus(const Request& request) {
  return request.header("x-client-version").value_or("").starts_with("Apache Iceberg");
}

void read_url(Call& call, const Segments& pattern, const Segments& segments) {
  const bool plus_is_space = spells_space_as_plus(call.request);
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == "{namespace}") {
      call.name.levels = split_namespace(url_decode(segments[i], plus_is_space));
    } else if (pattern[i] == "{table}" || pattern[i] == "{view}") {
      call.name.name = url_decode(segments[i], plus_is_space);
    } else if (pattern[i].starts_with('{')) {
      call.parameter = url_decode(segments[i], plus_is_space);
    }
  }
  call.query = parse_query(call.request.query());
}

Response or_error(const std::function<Response()>& work) {
  try {
    return work();
  } catch (const Error& error) {
    return error_response(error);
  } catch (const std::bad_alloc&) {
    return error_response(Error(ErrorKind::Internal, "the server is out of memory"));
  } catch (const std::exception& error) {
    return error_response(Error(ErrorKind::Internal, error.what()));
  }
}

void check_is_json_object(const Request& request) {
  if (!equals_ignoring_case(request.header("content-encoding").value_or("identity"), "identity")) {
    throw Refusal(ErrorKind::Unsupported, "UnsupportedOperationException",
                  "a request's body cannot be compressed", 415);
  }
  if (!trim(request.body).starts_with('{')) {
    fail(ErrorKind::InvalidArgument, "the request's body must be a JSON object");
  }
}

[[noreturn]] void deny(const Call& call, const Need& need) {
  // Engines try "sales.orders.snapshots" as a table first, and go on only if there is none.
  const Namespace& levels = need.object.name.levels;
  if (need.object.is_entry() && levels.size() > 1) {
    const Identifier table({levels.begin(), levels.end() - 1}, levels.back());
    if (call.may(Privilege::See, Object::of_table(table)) &&
        !call.services.catalog.namespace_exists(levels)) {
      const bool is_view = need.object.kind == Object::Kind::View;
      throw no_such(is_view ? EntryKind::View : EntryKind::Table, need.object.name);
    }
  }
  fail(ErrorKind::Forbidden, "'{}' may not {} the {}", call.caller.name, to_string(need.privilege),
       to_string(need.object));
}

}  // namespace

Dispatcher::Dispatcher(Services& services)
    : services_(services), idempotency_(services.state, services.runtime) {
  for (const Route& route : services.routes) {
    if (route.privilege > Privilege::SignedIn && route.target == nullptr) {
      fail(ErrorKind::Internal, "the route '{}' needs a grant and names no object",
           route.operation);
    }
    std::erase(patterns_.emplace_back(&route, segments_of(route.path)).segments, "{prefix}");
  }
}

Response Dispatcher::answer(const Request& request) {
  const auto start = std::chrono::steady_clock::now();
  const Segments segments = segments_of(request.path());
  const auto pattern = std::ranges::find_if(patterns_, [&](const Pattern& one) {
    return one.route->method == request.method && matches(one.segments, segments);
  });
  std::optional<Call> call;
  Response response;
  if (pattern == patterns_.end()) {
    response = answer_unrouted(segments);
  } else {
    call.emplace(services_, request, *pattern->route);
    response = or_error([&] {
      read_url(*call, pattern->segments, segments);
      return admit(*call);
    });
    call->body = nullptr;
    services_.guard.record(*call, response);
  }
  const auto duration = std::chrono::steady_clock::now() - start;
  report(request, call ? &*call : nullptr, response,
         std::chrono::duration_cast<std::chrono::microseconds>(duration));

  if (response.body && !response.is_gzipped && request.accepts_gzip()) {
    if (auto gzipped = gzip_if_worthwhile(*response.body)) {
      response.body = std::move(gzipped);
      response.is_gzipped = true;
    }
  }
  return response;
}

Response Dispatcher::refuse(int status, const std::string& reason) {
  services_.metrics.count_request("refused", status, {});
  services_.log.write(LogLevel::Warning, "refused", {{"status", status}, {"reason", reason}});
  return status == 503 ? try_again_later(reason)
                       : error_response(status, "BadRequestException", reason);
}

Response Dispatcher::answer_unrouted(const Segments& segments) const {
  std::vector<std::string> methods;
  for (const Pattern& pattern : patterns_) {
    if (matches(pattern.segments, segments)) methods.emplace_back(pattern.route->method);
  }
  if (methods.empty()) {
    return error_response(404, "NotFoundException", "no such route: /v1/config lists them");
  }
  Response response = error_response(405, "UnsupportedOperationException",
                                     "this route takes only " + join(methods, ", "));
  response.headers.emplace_back("Allow", join(methods, ", "));
  return response;
}

Response Dispatcher::admit(Call& call) {
  call.caller = services_.guard.authenticate(call);
  if (call.route.body == Body::None) return run(call);

  check_is_json_object(call.request);
  // What trails a document is noticed only after its handler, which must not have changed anything.
  if (call.route.changes) JsonStream::read(call.request.body, [](JsonStream& all) { all.parse(); });
  return read_json(call.request.body, [&](const Json& body) {
    call.body = &body;
    return run(call);
  });
}

Response Dispatcher::run(Call& call) {
  const Route& route = call.route;
  if (route.target != nullptr) call.needs = route.target(call);
  for (const Need& need : call.needs) {
    if (!services_.guard.allows(call.caller, need)) deny(call, need);
  }
  const std::optional<std::string_view> key = call.request.header("idempotency-key");
  if (!route.changes || !key) return route.handler(call);

  Idempotency::Work work{.run = [&] { return or_error([&] { return route.handler(call); }); }};
  if (route.replay) work.replay = [&] { return route.replay(call); };
  return idempotency_.once(*key, call.caller, call.request, work);
}

void Dispatcher::report(const Request& request, const Call* call, const Response& response,
                        std::chrono::microseconds duration) const {
  const std::string_view operation = call != nullptr ? call->route.operation : "unknown";
  services_.metrics.count_request(operation, response.status, duration);

  const bool failed = response.status >= 400;
  LogLevel level = failed || call->route.changes ? LogLevel::Info : LogLevel::Debug;
  if (response.status >= 500) level = LogLevel::Error;
  if (!services_.log.shows(level)) return;
  // Neither the query nor a header, which may hold a secret.
  services_.log.write(level, "request",
                      {{"operation", operation},
                       {"method", request.method},
                       {"path", request.path()},
                       {"status", response.status},
                       {"duration_us", duration.count()},
                       {"peer", request.peer},
                       {"caller", call != nullptr ? std::string_view(call->caller.name) : ""},
                       {"error", failed ? error_message_of(response) : ""}});
}

}  // namespace bergy::server
