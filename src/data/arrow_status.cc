#include "data/arrow_status.h"

namespace bergy {
namespace {

class ErrorDetail final : public arrow::StatusDetail {
 public:
  explicit ErrorDetail(Error error) : error_(std::move(error)) {}
  const char* type_id() const override { return "bergy::Error"; }
  std::string ToString() const override { return std::string(traits_of(error_.kind()).name); }
  const Error& error() const { return error_; }

 private:
  Error error_;
};

class FunctionReader final : public arrow::RecordBatchReader {
 public:
  FunctionReader(std::shared_ptr<arrow::Schema> schema, std::move_only_function<Batch()> next)
      : schema_(std::move(schema)), next_(std::move(next)) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(Batch* batch) override {
    *batch = nullptr;
    if (!next_) return status_;
    try {
      *batch = next_();
    } catch (const Error& error) {
      status_ = to_status(error);
    } catch (const std::exception& error) {
      status_ = to_status(Error(ErrorKind::Internal, error.what()));
    }
    if (!*batch) next_ = nullptr;
    return status_;
  }

  arrow::Status Close() override {
    next_ = nullptr;
    return arrow::Status::OK();
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::move_only_function<Batch()> next_;
  arrow::Status status_;
};

}  // namespace

arrow::Status to_status(const Error& error) {
  const auto code = error.kind() == ErrorKind::Cancelled ? arrow::StatusCode::Cancelled
                    : error.kind() == ErrorKind::Io      ? arrow::StatusCode::IOError
                                                         : arrow::StatusCode::Invalid;
  return {code, error.what(), std::make_shared<ErrorDetail>(error)};
}

void throw_if_failed(const arrow::Status& status, ErrorKind otherwise) {
  if (status.ok()) return;
  if (const auto* detail = dynamic_cast<const ErrorDetail*>(status.detail().get())) {
    throw Error(detail->error());
  }
  throw Error(status.IsCancelled() ? ErrorKind::Cancelled : otherwise, status.message());
}

BatchReader make_reader(std::shared_ptr<arrow::Schema> schema,
                        std::move_only_function<Batch()> next) {
  return std::make_shared<FunctionReader>(std::move(schema), std::move(next));
}

Batch next_batch(arrow::RecordBatchReader& reader) {
  return value_or_throw(reader.Next(), ErrorKind::Io);
}

}  // namespace bergy
