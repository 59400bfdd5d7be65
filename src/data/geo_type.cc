#include "data/geo_type.h"

#include <arrow/extension_type.h>
#include <arrow/result.h>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace bergy {
namespace {

constexpr std::string_view kDefaultAlgorithm = "spherical";

class WkbType final : public arrow::ExtensionType {
 public:
  WkbType(std::shared_ptr<arrow::DataType> storage, std::string metadata)
      : ExtensionType(std::move(storage)), metadata_(std::move(metadata)) {}

  std::string extension_name() const override { return std::string(kGeoExtensionName); }
  std::string Serialize() const override { return metadata_; }

  bool ExtensionEquals(const ExtensionType& other) const override {
    return other.extension_name() == kGeoExtensionName && other.Serialize() == metadata_ &&
           other.storage_type()->Equals(storage_type());
  }

  std::shared_ptr<arrow::Array> MakeArray(std::shared_ptr<arrow::ArrayData> data) const override {
    return std::make_shared<arrow::ExtensionArray>(data);
  }

  arrow::Result<std::shared_ptr<DataType>> Deserialize(std::shared_ptr<DataType> storage,
                                                       const std::string& metadata) const override {
    return std::make_shared<WkbType>(std::move(storage), metadata);
  }

 private:
  std::string metadata_;
};

// A reference system is a name, or a PROJJSON object that usually holds one.
std::string crs_name(const nlohmann::json& crs) {
  if (crs.is_null()) return "";
  if (crs.is_string()) return crs.get<std::string>();
  if (!crs.contains("id") || !crs["id"].contains("authority") || !crs["id"].contains("code")) {
    fail(ErrorKind::Unsupported, "its coordinate reference system has no authority and code");
  }
  const auto text = [](const nlohmann::json& part) {
    return part.is_string() ? part.get<std::string>() : part.dump();
  };
  return text(crs["id"]["authority"]) + ":" + text(crs["id"]["code"]);
}

}  // namespace

std::shared_ptr<arrow::DataType> to_geo_extension(const Type& type) {
  nlohmann::json metadata = {{"crs", type.crs.empty() ? kDefaultCrs : type.crs}};
  if (type.kind == TypeKind::Geography) {
    metadata["edges"] = type.algorithm.empty() ? kDefaultAlgorithm : type.algorithm;
  }
  return std::make_shared<WkbType>(
      arrow::binary(), metadata.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

Type from_geo_extension(std::string_view metadata) {
  const auto json = nlohmann::json::parse(metadata.empty() ? "{}" : metadata, nullptr, false);
  if (!json.is_object()) {
    fail(ErrorKind::InvalidArgument, "its {} metadata is not a JSON object", kGeoExtensionName);
  }
  Type type{.kind = TypeKind::Geometry};
  if (json.contains("crs")) type.crs = crs_name(json["crs"]);
  if (type.crs == kDefaultCrs) type.crs.clear();
  if (json.contains("edges") && json["edges"].is_string() && json["edges"] != "planar") {
    type.kind = TypeKind::Geography;
    type.algorithm = json["edges"].get<std::string>();
    if (type.algorithm == kDefaultAlgorithm) type.algorithm.clear();
  }
  return type;
}

}  // namespace bergy
