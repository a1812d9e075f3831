#include "preprocessing/example_values.h"

#include <array>
#include <cmath>

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"
#include "go/rules.h"

namespace kifumill::preprocessing {
namespace {

constexpr float kOneWithRounding = 1.01F;

void CheckPolicy(std::string_view pi) {
  // Independent sums let the compiler use vectors, and gather checks every example.
  constexpr size_t kLanes = 8;
  std::array<float, kLanes> sums = {};
  int negative = 0;
  const auto add = [&](size_t move, size_t lane) {
    const auto share = LoadLittleEndian<float>(&pi[move * sizeof(float)]);
    sums[lane] += share;
    negative += share < 0;
  };
  const size_t moves = pi.size() / sizeof(float);
  size_t move = 0;
  for (; move + kLanes <= moves; move += kLanes) {
    for (size_t lane = 0; lane < kLanes; ++lane) add(move + lane, lane);
  }
  for (; move < moves; ++move) add(move, 0);

  float sum = 0;
  for (const float part : sums) sum += part;
  if (negative > 0) Fail("pi is no distribution over the moves: it has a negative share");
  if (sum > kOneWithRounding) Fail("pi is no distribution over the moves: it adds up to {:g}", sum);
}

}  // namespace

void CheckValues(const ExampleView& example) {
  for (const size_t key : {KeyIndex("q"), KeyIndex("score"), KeyIndex("komi")}) {
    if (!std::isfinite(example.Float(key).value_or(0))) {
      Fail("{} is not finite", kRecordKeys[key].name);
    }
  }
  for (const size_t key : {KeyIndex("outcome"), KeyIndex("q"), KeyIndex("td_value")}) {
    if (const float value = example.Float(key).value_or(0); std::abs(value) > kOneWithRounding) {
      Fail("{} is not between -1 and 1, but {:g}", kRecordKeys[key].name, value);
    }
  }
  if (example.Float(KeyIndex("sampling_weight")).value_or(0) < 0) {
    Fail("sampling_weight is negative");
  }
  CheckPolicy(example.Bytes(KeyIndex("pi")).value());

  // Planes without a name are the user's own, and may hold any bytes.
  if (example.Bytes(KeyIndex("input_features")).value_or("").empty()) return;
  const std::string_view planes = example.Bytes(KeyIndex("x")).value();
  uint8_t bits = 0;
  for (const char value : planes) bits |= static_cast<uint8_t>(value);
  if (bits > 1) Fail("x has values other than 0 and 1");
}

void CheckKomi(const ExampleView& example, std::optional<float> komi) {
  const std::optional<float> own = example.Float(KeyIndex("komi"));
  if (!own || !komi || own == komi) return;
  Fail("its komi is {}, but the run's is {}, and the run's planes cannot show another", *own,
       *komi);
}

void CheckRules(const ExampleView& example, std::string_view rules, bool planes_show_komi) {
  std::string_view own = example.Bytes(KeyIndex("rules")).value_or("");
  // Without a komi it is another program's, or teaches no value.
  if (rules.empty() || own == rules || !example.Float(KeyIndex("komi"))) return;
  if (example.Bytes(KeyIndex("ending")) == "imported") {
    if (own.empty() || planes_show_komi) return;
    if (go::ParseRules(own).CountsLike(go::ParseRules(rules))) return;
  }
  // Earlier releases played only these, and did not say so.
  if (own.empty()) own = "default";
  if (own != rules) Fail("its rules are {}, but the run's are {}", Excerpt(own), rules);
}

}  // namespace kifumill::preprocessing
