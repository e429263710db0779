// The graph engine's shape, which the host functions of the high-level calls take.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "npuviz/graph_types.h"

namespace ge {

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& sizes);

    size_t GetDimNum() const { return sizes_.size(); }
    int64_t GetDim(size_t axis) const { return axis < sizes_.size() ? sizes_[axis] : 0; }
    std::vector<int64_t> GetDims() const { return sizes_; }
    graphStatus SetDim(size_t axis, int64_t size);
    int64_t GetShapeSize() const;

private:
    std::vector<int64_t> sizes_;
};

}  // namespace ge

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC
