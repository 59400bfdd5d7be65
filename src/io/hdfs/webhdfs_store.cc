#include "io/hdfs/webhdfs_store.h"

#include "io/hdfs/webhdfs_client.h"
#include "net/message.h"

namespace bergy {
namespace {

constexpr int kAppendTries = 4;

// A file is written beside its place and then renamed, so that it appears whole.
std::string draft_of(const Upload& upload) {
  return format_text("{}/.bergy-{}.tmp", upload.location.substr(0, upload.location.rfind('/')),
                     upload.write_id);
}

bool is_missing(const StoreReply& reply) {
  return hdfs_exception(reply) == "FileNotFoundException";
}

class WebHdfsStore final : public ObjectStore {
 public:
  explicit WebHdfsStore(const Properties& properties) : client_(properties) {}

  StoreTraits traits() const override { return {.takes_parts_in_order = true}; }

  Fetched get(const std::string& location, ByteRange range, const Runtime& runtime) override {
    const WebHdfsRequest request{.location = location,
                                 .query = {{"op", "OPEN"},
                                           {"offset", std::to_string(range.offset)},
                                           {"length", std::to_string(range.length)}}};
    StoreReply reply = client_.transfer(request, "", true, runtime);
    if (!reply.ok() && reply.body.contains("out of the range"))
      return fetched_past_end(*this, location, runtime);
    if (!reply.ok()) client_.fail_to("read", location, reply);
    Fetched fetched{.bytes = std::move(reply.body)};
    // No reply states the file's size, but a short one shows it.
    const int64_t count = std::ssize(fetched.bytes);
    if (count < range.length && (count > 0 || range.offset == 0) &&
        reply.headers.find("Content-Length")) {
      fetched.file_size = range.offset + count;
    }
    return fetched;
  }

  std::optional<ObjectStatus> status(const std::string& location, const Runtime& runtime) override {
    const StoreReply reply =
        client_.ask({.location = location, .query = {{"op", "GETFILESTATUS"}}}, runtime);
    if (is_missing(reply)) return std::nullopt;
    const Message file = answer_in(reply, "FileStatus", "look for", location);
    if (file["type"].text != "FILE") return std::nullopt;
    return ObjectStatus{.size = size_in_reply(file["length"].text, location)};
  }

  // A continuation is a folder below `prefix` with its slash, then the last name seen in it.
  ListedPage list(const std::string& prefix, const std::string& continuation,
                  const Runtime& runtime) override {
    const std::string folder = continuation.substr(0, continuation.rfind('/') + 1);
    WebHdfsRequest request{.location = prefix + folder, .query = {{"op", "LISTSTATUS_BATCH"}}};
    // In lower case: given a capital in any name, Hadoop decodes the values twice.
    if (continuation != folder)
      request.query.emplace_back("startafter", continuation.substr(folder.size()));
    const StoreReply reply = client_.ask(request, runtime);
    if (is_missing(reply)) return {};
    const Message listing = answer_in(reply, "DirectoryListing", "list", request.location);
    ListedPage page;
    std::string below;
    for (const Message& entry : listing["partialListing"]["FileStatuses"]["FileStatus"].children) {
      // A file is listed as its own nameless entry.
      if (entry["pathSuffix"].text.empty()) continue;
      below = folder + entry["pathSuffix"].text;
      if (entry["type"].text == "DIRECTORY") page.continuations.push_back(below + '/');
      if (entry["type"].text != "FILE") continue;
      page.files.emplace_back(prefix + below, size_in_reply(entry["length"].text, prefix + below),
                              size_in_reply(entry["modificationTime"].text, prefix + below));
    }
    if (parse_integer(listing["remainingEntries"].text) > 0) page.continuations.push_back(below);
    return page;
  }

  std::optional<std::vector<std::string>> folders_in(const std::string& prefix, bool /*is_probe*/,
                                                     const Runtime& runtime) override {
    const StoreReply reply =
        client_.ask({.location = prefix, .query = {{"op", "LISTSTATUS"}}}, runtime);
    if (is_missing(reply)) return std::nullopt;
    std::vector<std::string> names;
    const Message listing = answer_in(reply, "FileStatuses", "list", prefix);
    for (const Message& entry : listing["FileStatus"].children) {
      if (entry["pathSuffix"].text.empty()) return std::nullopt;
      if (entry["type"].text == "DIRECTORY") names.push_back(entry["pathSuffix"].text);
    }
    return names;
  }

  bool make_folder(const std::string& folder, const Runtime& runtime) override {
    const StoreReply reply = client_.ask({"PUT", folder, {{"op", "MKDIRS"}}}, runtime);
    if (!reply.ok()) client_.fail_to("make", folder, reply);
    return true;
  }

  void remove_folder(const std::string& folder, const Runtime& runtime) override {
    const StoreReply reply =
        client_.ask({"DELETE", folder, {{"op", "DELETE"}, {"recursive", "true"}}}, runtime);
    if (!reply.ok()) client_.fail_to("remove", folder, reply);
  }

  void remove(std::span<const std::string> locations, const Runtime& runtime) override {
    const StoreReply reply = client_.ask(
        {"DELETE", locations.front(), {{"op", "DELETE"}, {"recursive", "false"}}}, runtime);
    if (!reply.ok()) client_.fail_to("remove", locations.front(), reply);
  }

  void put(const Upload& upload, const std::string& bytes, const Runtime& runtime) override {
    try {
      create_draft(upload, bytes, runtime);
      publish_draft(upload, runtime);
    } catch (const Error&) {
      discard_draft(upload, runtime);
      throw;
    }
  }

  std::string begin_parts(const Upload& /*upload*/, const Runtime& /*runtime*/) override {
    return "";
  }

  // The receipt is the length that the draft must then have.
  std::string put_part(const Upload& upload, const Part& part, const Runtime& runtime) override {
    if (part.offset == 0) {
      create_draft(upload, part.bytes, runtime);
    } else {
      append(upload, part, runtime);
    }
    return std::to_string(part.offset + std::ssize(part.bytes));
  }

  void finish_parts(const Upload& upload, std::span<const std::string> receipts,
                    const Runtime& runtime) override {
    // An append that seemed lost may have arrived late, beside its repetition.
    const std::optional<ObjectStatus> draft = status(draft_of(upload), runtime);
    if (!draft || std::to_string(draft->size) != receipts.back()) {
      fail(ErrorKind::Io, "cannot write {}: HDFS holds other bytes than were sent",
           upload.location);
    }
    publish_draft(upload, runtime);
  }

  void abort_parts(const Upload& upload, const Runtime& runtime) override {
    discard_draft(upload, runtime);
  }

 private:
  Message answer_in(const StoreReply& reply, std::string_view name, std::string_view action,
                    const std::string& location) const {
    Message answer = parse_json_message(reply.body).value_or(Message{})[name];
    if (!reply.ok() || answer.name.empty()) client_.fail_to(action, location, reply);
    return answer;
  }

  void create_draft(const Upload& upload, const std::string& bytes, const Runtime& runtime) {
    const StoreReply reply = client_.transfer(
        {"PUT", draft_of(upload), {{"op", "CREATE"}, {"overwrite", "true"}}}, bytes, true, runtime);
    if (!reply.ok()) client_.fail_to("write", upload.location, reply);
  }

  // An append cannot simply be repeated, so after a failure it goes on from what the draft has.
  void append(const Upload& upload, const Part& part, const Runtime& runtime) {
    const std::string draft = draft_of(upload);
    int64_t done = 0;
    for (int tries = 1; done < std::ssize(part.bytes); ++tries) {
      const StoreReply reply = client_.transfer({"POST", draft, {{"op", "APPEND"}}},
                                                part.bytes.substr(done), false, runtime);
      if (reply.ok()) return;
      const bool may_go_on = is_transient(reply) && tries < kAppendTries;
      done = may_go_on ? status(draft, runtime).value_or(ObjectStatus{}).size - part.offset : -1;
      if (done < 0) client_.fail_to("write", upload.location, reply);
    }
  }

  void publish_draft(const Upload& upload, const Runtime& runtime) {
    const std::string draft = draft_of(upload);
    // With an option named, a rename refuses a folder in its way too, and does not move into it.
    const StoreReply reply =
        client_.ask({"PUT",
                     draft,
                     {{"op", "RENAME"},
                      {"destination", "/" + parse_object_name(upload.location).key},
                      {"renameoptions", "NONE"}}},
                    runtime);
    if (reply.ok() && parse_json_message(reply.body).value_or(Message{})["boolean"].text != "false")
      return;
    if (!status(upload.location, runtime)) client_.fail_to("write", upload.location, reply);
    // If the draft is gone, a try whose reply was lost has renamed it.
    if (!status(draft, runtime)) return;
    fail(ErrorKind::AlreadyExists, "cannot write {} at {}: it already exists", upload.location,
         reply.origin);
  }

  void discard_draft(const Upload& upload, Runtime runtime) {
    runtime.cancellation = std::make_shared<Cancellation>();
    client_.ask({"DELETE", draft_of(upload), {{"op", "DELETE"}}}, runtime);
  }

  WebHdfsClient client_;
};

}  // namespace

std::shared_ptr<ObjectStore> make_webhdfs_store(const Properties& properties,
                                                const StorageAccess& /*access*/) {
  return std::make_shared<WebHdfsStore>(properties);
}

}  // namespace bergy
