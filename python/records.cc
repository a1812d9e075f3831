// Records as one array a key. Both directions follow the table of keys.

#include <bitset>
#include <cmath>
#include <mutex>

#include <fmt/ranges.h>

#include "base/text.h"
#include "go/geometry.h"
#include "preprocessing/board_batches.h"
#include "preprocessing/example_planes.h"
#include "preprocessing/example_values.h"
#include "preprocessing/example_view.h"
#include "preprocessing/record_stream.h"
#include "preprocessing/record_writer.h"
#include "python/binding.h"
#include "store/run_parts.h"
#include "store/run_survey.h"

namespace kifumill::python {
namespace {

using preprocessing::Example;
using preprocessing::ExampleShape;
using preprocessing::KeyIndex;
using preprocessing::kRecordKeys;
using preprocessing::RecordKey;

// The type of the numbers in a member of Example.
template <typename Member>
struct Element {
  using Type = Member;
};
template <typename Member>
  requires requires { typename Member::value_type; }
struct Element<Member> {
  using Type = Member::value_type;
};

// ForEachKey, for the keys that are numbers.
template <typename AnyExample, typename Visitor>
void ForEachArray(AnyExample& example, const Visitor& visit) {
  ForEachKey(example, [&]<typename Member>(size_t key, Member& member) {
    using Plain = std::remove_const_t<Member>;
    if constexpr (!std::is_same_v<Plain, std::string>)
      visit(key, member, typename Element<Plain>::Type());
  });
}

// The keys that are texts, but for the layout: arrays always have the point outermost.
template <typename AnyExample, typename Visitor>
void ForEachText(AnyExample& example, const Visitor& visit) {
  ForEachKey(example, [&]<typename Member>(size_t key, Member& member) {
    if constexpr (std::is_same_v<std::remove_const_t<Member>, std::string>) {
      if (key != KeyIndex("input_layout")) visit(key, member);
    }
  });
}

nb::object ArrayOfTexts(const Words& texts) {
  nb::list list;
  for (const std::string& text : texts) {
    list.append(nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace")));
  }
  return nb::module_::import_("numpy").attr("array")(list, "U");
}

// What stands for a number that an example lacks.
template <typename T>
constexpr T kMissing = std::is_same_v<T, float>     ? std::numeric_limits<T>::quiet_NaN()
                       : std::is_same_v<T, int64_t> ? -1
                                                    : 0;

template <typename T>
bool IsMissing(T number) {
  return std::is_same_v<T, float> ? std::isnan(number) : number == kMissing<T>;
}

std::vector<size_t> ArrayShape(size_t key, size_t rows, ExampleShape shape) {
  const size_t size = shape.board_size;
  switch (kRecordKeys[key].extent) {
    case RecordKey::kPlanes:
      return {rows, size, size, static_cast<size_t>(shape.planes)};
    case RecordKey::kEachPoint:
      return {rows, size * size};
    case RecordKey::kEachMove:
      return {rows, size * size + 1};
    default:
      return {rows};
  }
}

// Writes the planes with the point outermost, and each point at its image.
void TurnPlanes(std::span<const uint8_t> x, go::Layout layout, std::span<const int16_t> images,
                uint8_t* to) {
  const size_t points = images.size() - 1;
  const size_t planes = x.size() / points;
  for (size_t point = 0; point < points; ++point) {
    uint8_t* image = to + images[point] * planes;
    if (layout == go::Layout::kNchw) {
      for (size_t plane = 0; plane < planes; ++plane) image[plane] = x[plane * points + point];
    } else if (planes < 8) {
      std::copy_n(&x[point * planes], planes, image);
    } else {
      // Copies of a fixed size are single moves, where one of any size is a call.
      for (size_t plane = 0; plane < planes; plane += 8) {
        const size_t first = std::min(plane, planes - 8);
        std::memcpy(image + first, &x[point * planes + first], 8);
      }
    }
  }
}

class ArrayReader {
 public:
  ArrayReader(const std::vector<Path>& paths, bool shuffle, size_t shuffle_bytes, bool symmetries,
              uint64_t seed, size_t shard, size_t shards, bool for_training)
      : symmetries_(symmetries), for_training_(for_training), random_(seed, shard + 1) {
    std::vector<Path> files =
        store::FindExamples(Words(paths.begin(), paths.end()), store::Part::kChunks);
    form_ = store::CommonForm(files, LocalFileSystem());
    // With enough files, each shard reads only its own.
    if (files.size() >= 4 * shards) {
      size_t index = 0;
      std::erase_if(files, [&](const Path&) { return index++ % shards != shard; });
    } else {
      shard_ = shard;
      shards_ = shards;
    }
    stream_.emplace(std::move(files),
                    preprocessing::StreamOptions{
                        .shuffle = shuffle, .shuffle_bytes = shuffle_bytes, .seed = random_.Next()},
                    [this](std::string_view record) { Check(record); });
  }

  // Up to `rows` examples of one board, with the keys that any example has had so far. Empty at the
  // end.
  nb::dict Next(size_t rows) {
    const auto lock = WithoutGil([&] { return std::unique_lock(mutex_); });
    const std::vector<std::string> records = WithoutGil([&] { return batches_.Next(rows); });
    nb::dict batch;
    if (records.empty()) return batch;

    const ExampleShape of_batch = preprocessing::ExampleView(records[0]).shape();
    std::array<nb::object, kRecordKeys.size()> arrays;
    const Example every_key = {.provenance = preprocessing::Provenance()};
    ForEachArray(every_key, [&]<typename T>(size_t key, const auto&, T) {
      const std::vector<size_t> shape = ArrayShape(key, records.size(), of_batch);
      auto [array, data] = NewArray<T>(shape);
      if (kRecordKeys[key].role != RecordKey::kRequired)
        std::fill_n(data, shape[0] * (shape.size() > 1 ? shape[1] : 1), kMissing<T>);
      arrays[key] = array;
      columns_[key] = data;
    });
    if (!for_training_) {
      ForEachText(every_key,
                  [&](size_t key, const auto&) { texts_[key].assign(records.size(), ""); });
    }
    WithoutGil([&] {
      for (size_t row = 0; row < records.size(); ++row) PutRow(records[row], row);
    });
    for (size_t key = 0; key < arrays.size(); ++key) {
      if (!seen_[key]) continue;
      batch[nb::cast(kRecordKeys[key].name)] =
          texts_[key].empty() ? arrays[key] : ArrayOfTexts(texts_[key]);
    }
    return batch;
  }

 private:
  void Check(std::string_view record) {
    const preprocessing::ExampleView example(record);
    if (for_training_) CheckValues(example);
    const ExampleShape shape = example.shape();
    if (!form_) form_ = {shape};
    if (form_->shape.Admits(shape)) return;
    Fail("it is {0}x{0} with {1} planes, but most files are {2}x{2} with {3}", shape.board_size,
         shape.planes, form_->shape.board_size, form_->shape.planes);
  }

  std::optional<std::string> NextOfShard() {
    while (std::optional<std::string> record = stream_->Next()) {
      // By contents, so that shards need not agree on a seed.
      if (shards_ == 1 || Fingerprint(*record) % shards_ == shard_) return record;
    }
    return std::nullopt;
  }

  void PutRow(std::string_view record, size_t row) {
    preprocessing::ExampleView(record).CopyTo(example_);
    const go::Geometry& geometry = go::Geometry::Of(example_.shape().board_size);
    const auto symmetry =
        static_cast<go::Symmetry>(symmetries_ ? random_.Below(go::kNumSymmetries) : 0);
    const std::span images = geometry.images(symmetry);
    if (example_.c && static_cast<uint64_t>(*example_.c) < images.size())
      example_.c = images[*example_.c];
    ForEachArray(std::as_const(example_),
                 [&]<typename Member, typename T>(size_t key, const Member& member, T) {
                   T* column = static_cast<T*>(columns_[key]);
                   if constexpr (std::is_same_v<T, uint8_t>) {
                     TurnPlanes(member, ApparentLayout(example_, form_->layout), images,
                                column + row * member.size());
                   } else if constexpr (std::ranges::range<Member>) {
                     if (member.empty()) return;
                     geometry.Turn(symmetry, std::span(member), column + row * member.size());
                   } else {
                     const std::optional<T> number = member;
                     if (!number) return;
                     column[row] = *number;
                   }
                   seen_[key] = true;
                 });
    if (for_training_) return;
    ForEachText(example_, [&](size_t key, const std::string& text) {
      texts_[key][row] = text;
      if (!text.empty()) seen_[key] = true;
    });
  }

  const bool symmetries_;
  // Training needs sound values and no texts. Otherwise all is read as it is, so that it can be
  // mended.
  const bool for_training_;
  Random random_;
  size_t shard_ = 0;
  size_t shards_ = 1;
  std::optional<store::RecordForm> form_;
  std::optional<preprocessing::RecordStream> stream_;
  preprocessing::BoardBatches batches_{[this] { return NextOfShard(); }};
  std::mutex mutex_;
  Example example_;
  std::array<void*, kRecordKeys.size()> columns_ = {};
  std::array<Words, kRecordKeys.size()> texts_;
  std::bitset<kRecordKeys.size()> seen_;
};

using Column = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using Columns = std::array<Column, kRecordKeys.size()>;
// For each key: no text, one for all rows, or one for each.
using Texts = std::array<Words, kRecordKeys.size()>;

Example ExampleOfRow(const Columns& columns, const Texts& texts, size_t row) {
  Example example = {.provenance = preprocessing::Provenance()};
  bool has_provenance = false;
  ForEachArray(example, [&]<typename Member, typename T>(size_t key, Member& member, T) {
    const Column& column = columns[key];
    if (!column.is_valid()) return;
    const size_t width = column.size() / column.shape(0);
    const std::span numbers(static_cast<const T*>(column.data()) + row * width, width);
    if (kRecordKeys[key].role != RecordKey::kRequired && std::ranges::all_of(numbers, IsMissing<T>))
      return;
    has_provenance |= kRecordKeys[key].role > RecordKey::kMark;
    if constexpr (std::ranges::range<Member>) {
      member.assign(numbers.begin(), numbers.end());
    } else {
      member = numbers[0];
    }
  });
  ForEachText(example, [&](size_t key, std::string& text) {
    if (!texts[key].empty()) text = texts[key][texts[key].size() == 1 ? 0 : row];
    has_provenance |= !text.empty();
  });
  example.provenance->input_layout = "nhwc";
  if (!has_provenance) example.provenance.reset();
  return example;
}

Columns ColumnsOf(const nb::dict& arrays) {
  Columns columns;
  Words known;
  const Example every_key = {.provenance = preprocessing::Provenance()};
  ForEachArray(every_key, [&]<typename T>(size_t key, const auto&, T) {
    const char* name = known.emplace_back(kRecordKeys[key].name).c_str();
    if (!arrays.contains(name)) return;
    const nb::object type = NewArray<T>({0}).first.attr("dtype");
    columns[key] = nb::cast<Column>(
        nb::module_::import_("numpy").attr("ascontiguousarray")(arrays[name], type));
  });
  ForEachText(every_key,
              [&](size_t key, const auto&) { known.emplace_back(kRecordKeys[key].name); });
  for (const nb::handle name : arrays.keys()) {
    if (std::ranges::count(known, nb::cast<std::string>(name)) == 0) {
      Fail("records have no key \"{}\"; they have {}", nb::cast<std::string>(name),
           fmt::join(known, ", "));
    }
  }
  const Column& x = columns[KeyIndex("x")];
  if (x.ndim() != 4) Fail("\"x\" must be [examples, N, N, P]");
  for (size_t key = 0; key < columns.size(); ++key) {
    const Column& column = columns[key];
    if (!column.is_valid()) continue;
    const std::vector<size_t> shape(column.shape_ptr(), column.shape_ptr() + column.ndim());
    const auto wanted =
        ArrayShape(key, x.shape(0), {static_cast<int>(x.shape(1)), static_cast<int>(x.shape(3))});
    if (shape != wanted) {
      Fail("\"{}\" is [{}], but must be [{}]", kRecordKeys[key].name, fmt::join(shape, ", "),
           fmt::join(wanted, ", "));
    }
  }
  return columns;
}

Texts TextsOf(const nb::dict& arrays, size_t rows) {
  Texts texts;
  const Example every_key = {.provenance = preprocessing::Provenance()};
  ForEachText(every_key, [&](size_t key, const auto&) {
    const std::string name(kRecordKeys[key].name);
    if (!arrays.contains(name.c_str())) return;
    const nb::object array =
        nb::module_::import_("numpy").attr("asarray")(arrays[name.c_str()], "U");
    texts[key] = nb::cast<Words>(array.attr("ravel")().attr("tolist")());
    if (texts[key].size() != 1 && texts[key].size() != rows) {
      Fail("\"{}\" has {} texts, but must have one or {}", name, texts[key].size(), rows);
    }
  });
  return texts;
}

// A wrong name would have every reader take the planes for others.
void CheckPlanesName(const Example& example) {
  if (!example.provenance || example.provenance->input_features.empty()) return;
  const auto features = go::FeatureSetWithPlanes(example.shape().planes);
  if (features && Name(*features) == example.provenance->input_features) return;
  Fail("input_features is \"{}\", which does not have the {} planes of x; leave that key out",
       Excerpt(example.provenance->input_features), example.shape().planes);
}

void WriteArrays(const Path& path, const nb::dict& arrays) {
  constexpr size_t kRowsAtOnce = 4096;
  if (!preprocessing::IsRecordFileName(path.filename().native())) {
    Fail("the name must end in .tfrecord.zz, .tfrecord.gz or .tfrecord");
  }
  const Columns columns = ColumnsOf(arrays);
  const size_t rows = columns[KeyIndex("x")].shape(0);
  if (rows == 0) Fail("there are no examples to write");
  const Texts texts = TextsOf(arrays, rows);
  preprocessing::RecordWriter writer(path);
  preprocessing::ExampleCodec codec;
  for (size_t row = 0; row < rows; CheckSignals()) {
    const nb::gil_scoped_release release;
    for (const size_t end = std::min(row + kRowsAtOnce, rows); row < end; ++row) {
      const Example example = ExampleOfRow(columns, texts, row);
      const std::string record = codec.Serialize(example);
      try {
        CheckValues(preprocessing::ExampleView(record));
        CheckPlanesName(example);
      } catch (const Error& error) {
        Fail("row {}: {}", row, error.cause());
      }
      writer.Write(record);
    }
  }
  WithoutGil([&] { writer.Commit(); });
}

}  // namespace

void BindRecords(nb::module_& module) {
  nb::class_<ArrayReader>(module, "ArrayReader")
      .def(nb::init<const std::vector<Path>&, bool, size_t, bool, uint64_t, size_t, size_t, bool>(),
           nb::arg("paths"), nb::arg("shuffle"), nb::arg("shuffle_bytes"), nb::arg("symmetries"),
           nb::arg("seed"), nb::arg("shard"), nb::arg("shards"), nb::arg("for_training"),
           nb::call_guard<nb::gil_scoped_release>())
      .def("next", &ArrayReader::Next);
  module.def("write", [](const Path& path, const nb::dict& arrays) {
    NamingFile(path, [&] { WriteArrays(path, arrays); });
  });
}

}  // namespace kifumill::python
