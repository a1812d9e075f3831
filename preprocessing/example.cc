#include "preprocessing/example.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/bytes.h"
#include "base/error.h"
#include "go/move.h"
#include "proto/example.pb.h"

namespace kifumill::preprocessing {
namespace {

class FeatureWriter {
 public:
  explicit FeatureWriter(proto::Features& features) : features_(features) {
    features_.clear_feature();
  }

  void Put(const char* key, std::string_view value) {
    Add(key).mutable_bytes_list()->add_value(value.data(), value.size());
  }
  void Put(const char* key, float value) { Add(key).mutable_float_list()->add_value(value); }
  void Put(const char* key, int64_t value) { Add(key).mutable_int64_list()->add_value(value); }
  template <typename T>
  void Put(const char* key, const std::optional<T>& value) {
    if (value) Put(key, *value);
  }

 private:
  proto::Feature& Add(const char* key) {
    proto::Features::Entry& entry = *features_.add_feature();
    entry.set_key(key);
    return *entry.mutable_value();
  }

  proto::Features& features_;
};

// Each getter is empty unless the key holds exactly one value of that type.
class FeatureReader {
 public:
  explicit FeatureReader(const proto::Features& features) : features_(features) {}

  std::optional<std::string_view> Bytes(std::string_view key) const {
    return Only<std::string_view>(Find(key).bytes_list());
  }
  std::optional<float> Float(std::string_view key) const {
    return Only<float>(Find(key).float_list());
  }
  std::optional<int64_t> Int(std::string_view key) const {
    return Only<int64_t>(Find(key).int64_list());
  }

 private:
  template <typename T, typename List>
  static std::optional<T> Only(const List& list) {
    return list.value_size() == 1 ? std::optional<T>(list.value(0)) : std::nullopt;
  }

  // As in any protobuf map, the last of equal keys wins.
  const proto::Feature& Find(std::string_view key) const {
    for (int i = features_.feature_size() - 1; i >= 0; --i) {
      if (features_.feature(i).key() == key) return features_.feature(i).value();
    }
    return proto::Feature::default_instance();
  }

  const proto::Features& features_;
};

template <typename T>
T Required(const std::optional<T>& value, std::string_view key, std::string_view type) {
  if (!value) Fail("the example has no key \"{}\" with one value of type {}", key, type);
  return *value;
}

std::optional<Provenance> ReadProvenance(const FeatureReader& features) {
  // Without our mark these common words may be another program's keys.
  if (!features.Int("kifumill")) return std::nullopt;
  return Provenance{.game = features.Int("game").value_or(0),
                    .worker = std::string(features.Bytes("worker").value_or("")),
                    .move_number = features.Int("move_number").value_or(0),
                    .game_length = features.Int("game_length").value_or(0),
                    .ending = std::string(features.Bytes("ending").value_or("")),
                    .score = features.Float("score").value_or(0)};
}

void ReadExtraTargets(const FeatureReader& features, Example& example) {
  example.ownership.clear();
  example.td_value.reset();
  if (!example.provenance) return;

  example.td_value = features.Float("td_value");
  if (!std::isfinite(example.td_value.value_or(0))) Fail("td_value is not finite");
  if (const auto ownership = features.Bytes("ownership")) {
    example.ownership.assign(ownership->begin(), ownership->end());
    const auto is_owner = [](int8_t owner) { return owner >= -1 && owner <= 1; };
    if (ownership->size() + 1 != example.pi.size() ||
        !std::ranges::all_of(example.ownership, is_owner)) {
      Fail("ownership must have one byte of -1, 0 or 1 for each point");
    }
  }
}

}  // namespace

ExampleShape Example::shape() const {
  const auto size = static_cast<int>(std::sqrt(static_cast<double>(pi.size())));
  const size_t points = size * size;
  if (points + 1 != pi.size() || size < go::kMinBoardSize || size > go::kMaxBoardSize) {
    Fail("pi has {} values, which fits no board from {} to {}", pi.size(), go::kMinBoardSize,
         go::kMaxBoardSize);
  }
  if (x.empty() || x.size() % points != 0) {
    Fail("x has {} bytes, which is no whole number of {}x{} planes", x.size(), size, size);
  }
  return {size, static_cast<int>(x.size() / points)};
}

ExampleCodec::ExampleCodec() : message_(std::make_unique<proto::Example>()) {}
ExampleCodec::~ExampleCodec() = default;

std::string ExampleCodec::Serialize(const Example& example) {
  FeatureWriter features(*message_->mutable_features());
  features.Put("x", AsBytes(example.x));
  features.Put("pi", AsBytes(example.pi));
  features.Put("outcome", example.outcome);
  features.Put("q", example.q);
  features.Put("n", example.n);
  features.Put("c", example.c);
  if (const auto& from = example.provenance) {
    features.Put("kifumill", kRecordVersion);
    features.Put("game", from->game);
    features.Put("worker", std::string_view(from->worker));
    features.Put("move_number", from->move_number);
    features.Put("game_length", from->game_length);
    features.Put("ending", std::string_view(from->ending));
    features.Put("score", from->score);
    if (!example.ownership.empty()) features.Put("ownership", AsBytes(example.ownership));
    features.Put("td_value", example.td_value);
  }
  return message_->SerializeAsString();
}

void ExampleCodec::Parse(std::string_view record, Example& example) {
  if (!message_->ParseFromArray(record.data(), static_cast<int>(record.size()))) {
    Fail("the record is not a tf.Example");
  }
  const FeatureReader features(message_->features());

  const std::string_view x = Required(features.Bytes("x"), "x", "bytes");
  const std::string_view pi = Required(features.Bytes("pi"), "pi", "bytes");
  if (pi.size() % sizeof(float) != 0) Fail("pi has {} bytes, which are not floats", pi.size());
  example.x.assign(x.begin(), x.end());
  example.pi.resize(pi.size() / sizeof(float));
  example.shape();
  std::memcpy(example.pi.data(), pi.data(), pi.size());
  example.outcome = Required(features.Float("outcome"), "outcome", "float");

  int not_finite = !std::isfinite(example.outcome);
  for (const float probability : example.pi) not_finite += !std::isfinite(probability);
  if (not_finite > 0) Fail("pi or outcome is not finite");

  example.q = features.Float("q");
  example.n = features.Int("n");
  example.c = features.Int("c");
  example.provenance = ReadProvenance(features);
  ReadExtraTargets(features, example);
}

Example ExampleCodec::Parse(std::string_view record) {
  Example example;
  Parse(record, example);
  return example;
}

std::vector<std::string_view> ExampleCodec::Keys() const {
  std::vector<std::string_view> keys;
  for (const auto& entry : message_->features().feature()) keys.emplace_back(entry.key());
  return keys;
}

}  // namespace kifumill::preprocessing
