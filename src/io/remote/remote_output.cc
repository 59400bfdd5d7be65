#include "io/remote/remote_output.h"

#include <algorithm>

#include "base/error.h"

namespace bergy {
namespace {

constexpr size_t kPartsInFlight = 4;
// Stores take 10,000 parts at most.
constexpr int kPartsPerDoubling = 1000;

// Not from the runtime: rivals with one seed must still differ.
std::string new_write_id() {
  const std::shared_ptr<Random> random = system_random();
  return format_text("{:016x}{:016x}", random->next(), random->next());
}

class RemoteOutput final : public OutputFile {
 public:
  RemoteOutput(std::shared_ptr<Remote> remote, std::string location)
      : remote_(std::move(remote)),
        upload_{.location = std::move(location), .write_id = new_write_id()},
        traits_(remote_->store_for(upload_.location)->traits()) {}

  ~RemoteOutput() override {
    in_flight_.clear();
    if (!has_open_session_) return;
    try {
      ask([&](ObjectStore& store) { store.abort_parts(upload_, remote_->uncancelled_runtime()); });
    } catch (...) {
      return;  // The parts are no file, and nobody can see them.
    }
  }
  RemoteOutput(const RemoteOutput&) = delete;
  RemoteOutput& operator=(const RemoteOutput&) = delete;

  void write(std::string_view bytes) override {
    begin_step();
    while (!bytes.empty()) {
      if (buffer_.size() == part_bytes()) send_part();
      const size_t taken = std::min(bytes.size(), part_bytes() - buffer_.size());
      buffer_ += bytes.substr(0, taken);
      bytes.remove_prefix(taken);
      position_ += static_cast<int64_t>(taken);
    }
    is_open_ = true;
  }

  int64_t position() const override { return position_; }

  void close() override {
    begin_step();
    const Runtime& runtime = remote_->runtime();
    if (!has_open_session_) {
      return publish(
          [&] { ask([&](ObjectStore& store) { store.put(upload_, buffer_, runtime); }); });
    }
    if (traits_.takes_parts_in_order) await_parts(0);
    Part last = take_part();
    last.is_last = true;
    // Some stores make the file of the last part.
    publish([&] {
      std::string receipt;
      ask([&](ObjectStore& store) { receipt = store.put_part(upload_, last, runtime); });
      await_parts(0);
      receipts_.push_back(std::move(receipt));
      ask([&](ObjectStore& store) { store.finish_parts(upload_, receipts_, runtime); });
    });
    has_open_session_ = false;
  }

 private:
  struct SentPart {
    Part part;
    std::string receipt;
    std::unique_ptr<IoJob> job;  // Last, so that it stops before what it uses is destroyed.
  };

  // A step that throws leaves the file closed, so that one with a hole can never be finished.
  void begin_step() {
    if (!std::exchange(is_open_, false)) {
      fail(ErrorKind::Io, "cannot write {}: it is closed", upload_.location);
    }
  }

  void ask(const std::function<void(ObjectStore&)>& request) {
    remote_->ask(upload_.location, request);
  }

  size_t part_bytes() const {
    return static_cast<size_t>(traits_.part_bytes) << std::min(parts_ / kPartsPerDoubling, 8);
  }

  Part take_part() {
    const int64_t offset = position_ - std::ssize(buffer_);
    return {.number = ++parts_, .offset = offset, .bytes = std::exchange(buffer_, {})};
  }

  void send_part() {
    if (!has_open_session_) {
      ask([&](ObjectStore& store) {
        upload_.session = store.begin_parts(upload_, remote_->runtime());
      });
      has_open_session_ = true;
    }
    await_parts(traits_.takes_parts_in_order ? 0 : kPartsInFlight - 1);
    SentPart& sent = in_flight_.emplace_back(take_part());
    sent.job = remote_->make_write_job(std::ssize(sent.part.bytes), [this, &sent](
                                                                        const Runtime& runtime) {
      ask([&](ObjectStore& store) { sent.receipt = store.put_part(upload_, sent.part, runtime); });
      std::string().swap(sent.part.bytes);
    });
    if (!sent.job->start()) await_parts(0);
    buffer_.reserve(part_bytes());
  }

  void await_parts(size_t left_in_flight) {
    for (; in_flight_.size() > left_in_flight; in_flight_.pop_front()) {
      in_flight_.front().job->wait();
      receipts_.push_back(std::move(in_flight_.front().receipt));
    }
  }

  // A try whose reply was lost may have made the file, which the next try then finds in its way.
  void publish(const std::function<void()>& requests) {
    try {
      requests();
    } catch (const Error& error) {
      const ErrorKind kind = error.kind();
      if (kind != ErrorKind::AlreadyExists && kind != ErrorKind::Io) throw;
      std::optional<ObjectStatus> found;
      try {
        ask([&](ObjectStore& store) {
          found = store.status(upload_.location, remote_->runtime());
        });
      } catch (const Error& unknown) {
        if (kind == ErrorKind::Io) throw Error(error);
        fail(ErrorKind::Io, "cannot tell whether {} was written: {}", upload_.location,
             unknown.message());
      }
      if (!found || found->write_id.empty()) throw;
      if (found->write_id == upload_.write_id) return;
      if (kind == ErrorKind::AlreadyExists) throw;
      fail(ErrorKind::AlreadyExists, "cannot write {}: it already exists", upload_.location);
    }
  }

  std::shared_ptr<Remote> remote_;
  Upload upload_;
  StoreTraits traits_;
  std::string buffer_;
  int64_t position_ = 0;
  int parts_ = 0;
  bool is_open_ = true;
  bool has_open_session_ = false;
  std::vector<std::string> receipts_;
  std::deque<SentPart> in_flight_;
};

}  // namespace

std::unique_ptr<OutputFile> make_remote_output(std::shared_ptr<Remote> remote,
                                               std::string location) {
  return std::make_unique<RemoteOutput>(std::move(remote), std::move(location));
}

}  // namespace bergy
