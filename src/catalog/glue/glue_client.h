#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "format/json_reader.h"
#include "format/json_writer.h"
#include "net/aws_credentials.h"

namespace bergy {

// Signs and sends Glue's actions. Safe to call from any thread.
class GlueClient {
 public:
  using Members = std::function<void(JsonWriter&)>;
  using Read = std::function<void(const Json&)>;

  GlueClient(const Properties& properties, Runtime runtime);

  // Gives `read` each page of the reply. False if Glue has no such entity.
  bool get(std::string_view action, const Members& request, const Read& read);
  // Sent again only if Glue cannot have acted on it. Throws `CommitUnknown` where it may have.
  void change(std::string_view action, const Members& request);

 private:
  HttpResponse send(std::string_view action, const Members& request, bool changes);
  [[noreturn]] void refuse(std::string_view action, const HttpResponse& response,
                           bool changes) const;

  Runtime runtime_;
  std::string catalog_id_;
  std::string region_;
  std::string endpoint_;
  HttpClient http_;
  std::shared_ptr<AwsCredentialSource> credentials_;
};

}  // namespace bergy
