#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/properties.h"
#include "base/runtime.h"
#include "io/file_io.h"
#include "net/http_client.h"

namespace bergy {

using SharedProperties = std::shared_ptr<const Properties>;

// How a `FileIO` gets at remote stores. The callbacks run on any thread, several at once, and for
// as long as the `FileIO` or one of its files or prefetches lives, so they must own what they use.
// What they throw reaches the caller of the `FileIO`.
struct StorageAccess {
  Properties properties;

  // Properties to lay over `properties` for `location`, such as vended credentials; or null. Called
  // before every request, so it should return the same pointer until it has renewed them.
  // `refused` is null, or an earlier result that the store has just turned down: renew it if it is
  // still the current one. The request is tried again if the result differs.
  std::function<SharedProperties(const std::string& location, const SharedProperties& refused)>
      properties_for;

  // Signs in place of local credentials wherever `s3.remote-signing-enabled` is true, by changing
  // the request's URL and headers. Only a bulk delete's body need be shown to the signer.
  std::function<void(HttpRequest& request, const std::string& region, const std::string& location)>
      sign_s3_request;

  // For the clock, the waits between retries, and cancellation.
  Runtime runtime;
};

// Like `make_file_io`. Cheap: connections and I/O threads are shared by the whole process.
std::shared_ptr<FileIO> make_file_io_with(StorageAccess access);

}  // namespace bergy
