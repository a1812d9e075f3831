#include "core/variable_storage.h"

#include <numeric>

#include "core/device.h"

namespace kifumill::core {
namespace {

template <typename T>
void Merge(UpdateKind kind, const T* from, int64_t count, T* into) {
  for (int64_t i = 0; i < count; ++i) {
    into[i] = kind == UpdateKind::kAdd ? WrappingAdd(into[i], from[i]) : from[i];
  }
}

}  // namespace

TensorSpec RowsSpec(const TensorSpec& variable, const TensorSpec& indices) {
  if (variable.shape.empty()) Fail("a scalar has no rows");
  if (!IsInteger(indices.dtype)) Fail("indices must be integers, not {}", Format(indices));
  Shape shape = indices.shape;
  shape.insert(shape.end(), variable.shape.begin() + 1, variable.shape.end());
  return {variable.dtype, shape};
}

VariableStorage::VariableStorage(std::string name, const Tensor& value, Partitioner partitioner)
    : name_(std::move(name)), spec_(value.spec()) {
  if (partitioner.count != 1 && !spec_.shape.empty()) {
    axis_ = NormalizeAxis(partitioner.axis, spec_.shape.size());
  }
  if (!spec_.shape.empty()) sizes_ = partitioner.PartSizes(spec_.shape[axis_]);
  parts_ = SplitTensor(value, axis_, sizes_);
}

Tensor VariableStorage::Read() const { return ConcatTensors(ReadParts(), axis_); }

std::vector<Tensor> VariableStorage::ReadParts() const {
  const std::scoped_lock lock(mutex_);
  return parts_;
}

// Calls visit(offset in the part, offset in the tensor of rows, count) for each run of elements
// that `part` holds of `rows`.
template <typename Visitor>
void VariableStorage::ForEachRowRun(size_t part, const std::vector<int64_t>& rows,
                                    Visitor&& visit) const {
  const std::span shape(spec_.shape);
  const int64_t start = std::accumulate(sizes_.begin(), sizes_.begin() + part, int64_t{0});
  const int64_t row_size = NumElements(shape.subspan(1));
  const int64_t inner = NumElements(shape.subspan(axis_ + 1));
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    if (axis_ == 0) {
      const int64_t row = rows[i] - start;
      if (row >= 0 && row < sizes_[part]) visit(row * row_size, i * row_size, row_size);
      continue;
    }
    const int64_t runs = NumElements(shape.subspan(1, axis_ - 1));
    const int64_t length = sizes_[part] * inner;
    for (int64_t run = 0; run < runs; ++run) {
      visit((rows[i] * runs + run) * length, i * row_size + (run * shape[axis_] + start) * inner,
            length);
    }
  }
}

Tensor VariableStorage::ReadRows(const Tensor& indices) const {
  const std::vector<int64_t> rows = CheckedRows(indices);
  Tensor result = Tensor::Uninitialized(RowsSpec(spec_, indices.spec()));
  const std::scoped_lock lock(mutex_);
  VisitType(spec_.dtype, [&]<typename T>(T) {
    for (size_t part = 0; part < parts_.size(); ++part) {
      ForEachRowRun(part, rows, [&](int64_t from, int64_t to, int64_t count) {
        std::copy_n(parts_[part].data<T>() + from, count, result.mutable_data<T>() + to);
      });
    }
  });
  return result;
}

void VariableStorage::Update(UpdateKind kind, const Tensor& value) {
  CheckUpdate(spec_, value);
  const std::vector<Tensor> pieces = SplitTensor(value, axis_, sizes_);
  const std::scoped_lock lock(mutex_);
  CurrentDevice().ForEachRange(std::ssize(parts_), 1, [&](int64_t part, int64_t) {
    parts_[part].Unshare();
    VisitType(spec_.dtype, [&]<typename T>(T) {
      Merge(kind, pieces[part].data<T>(), pieces[part].size(), parts_[part].mutable_data<T>());
    });
  });
}

void VariableStorage::UpdateRows(UpdateKind kind, const Tensor& indices, const Tensor& rows) {
  const std::vector<int64_t> targets = CheckedRows(indices);
  CheckUpdate(RowsSpec(spec_, indices.spec()), rows);
  const std::scoped_lock lock(mutex_);
  CurrentDevice().ForEachRange(std::ssize(parts_), 1, [&](int64_t part, int64_t) {
    parts_[part].Unshare();
    VisitType(spec_.dtype, [&]<typename T>(T) {
      ForEachRowRun(part, targets, [&](int64_t to, int64_t from, int64_t count) {
        Merge(kind, rows.data<T>() + from, count, parts_[part].mutable_data<T>() + to);
      });
    });
  });
}

std::vector<int64_t> VariableStorage::CheckedRows(const Tensor& indices) const {
  if (spec_.shape.empty()) Fail("variable \"{}\" is a scalar, and has no rows", name_);
  std::vector<int64_t> rows = indices.Integers();
  for (const int64_t row : rows) {
    if (row < 0 || row >= spec_.shape[0]) {
      Fail("index {} is out of range for the {} rows of variable \"{}\"", row, spec_.shape[0],
           name_);
    }
  }
  return rows;
}

void VariableStorage::CheckUpdate(const TensorSpec& expected, const Tensor& given) const {
  if (given.spec() != expected) {
    Fail("variable \"{}\" needs {} here, but got {}", name_, Format(expected),
         Format(given.spec()));
  }
}

}  // namespace kifumill::core
