// Views: moving them, their addresses, their shapes, and the scalar unit's accesses through them.
#include <cstring>

#include "cores.h"
#include "memory.h"

namespace AscendC {

ShapeInfo::ShapeInfo(uint8_t rank, const uint32_t sizes[], uint8_t original_rank, const uint32_t original_sizes[],
                     DataFormat format)
    : shapeDim(std::min<int>(rank, K_MAX_DIM)),
      originalShapeDim(std::min<int>(original_rank, K_MAX_DIM)),
      dataFormat(format) {
    std::copy_n(sizes, shapeDim, shape);
    std::copy_n(original_sizes, originalShapeDim, originalShape);
}

int GetShapeSize(const ShapeInfo& info) {
    int size = 1;
    for (int axis = 0; axis < info.shapeDim; ++axis) size *= info.shape[axis];
    return size;
}

}  // namespace AscendC

namespace npuviz {

namespace {

std::vector<AscendC::ShapeInfo> shapes(1);

View element(const View& view, int64_t index) {
    if (view.buffer != Buffer::GM && view.buffer != Buffer::UB && view.buffer != Buffer::REG && view.tensor >= 0) {
        stop("illegal-operand",
             {"runtime.scalar-cannot-reach", {{"tensor", name_of(view)}, {"buffer", name_of(view.buffer)}}});
    }
    return view.at(index);
}

}  // namespace

View View::at_byte(int64_t bytes) const {
    View moved = *this;
    moved.offset += bytes, moved.count = std::max<int64_t>(count - bytes * 8 / width_of(dtype), 0);
    return moved;
}

View View::at(int64_t elements) const {
    return at_byte(dtype == DType::int4 ? elements / 2 : elements * size_of(dtype));
}

View View::as(DType other) const {
    View cast = *this;
    cast.dtype = other, cast.count = count * width_of(dtype) / width_of(other);
    return cast;
}

int64_t bytes_left(const View& view) {
    size_tiles();
    return view.tensor < 0 ? 0 : tensors[view.tensor].bytes - view.offset;
}

int64_t local_address(const View& view) { return (view.tensor < 0 ? 0 : tensors[view.tensor].address) + view.offset; }

uint64_t address_of(const View& view) {
    if (view.buffer == Buffer::GM) return (view.tensor < 0 ? 0 : tensors[view.tensor].pointer) + view.offset;
    if (view.tensor >= 0) note_use(view.tensor, false);
    return (view.buffer == Buffer::UB ? ub_window : 0) + local_address(view);
}

View view_at(uint64_t address, DType dtype) {
    if (Allocation* allocation = allocation_near(address)) return view_in(*allocation, address, dtype, false);
    View view;
    view.dtype = dtype;
    const uint64_t in_ub = address < WINDOW_BYTES ? address : address - ub_window;
    return in_ub < WINDOW_BYTES ? view_at(Buffer::UB, in_ub, dtype) : view;
}

View view_at(Buffer buffer, uint64_t address, DType dtype) {
    View view;
    view.buffer = buffer, view.dtype = dtype, view.tensor = tensor_at(buffer, address);
    view.offset = address - local_address(view);
    view.count = bytes_left(view) * 8 / width_of(dtype);
    return view;
}

int64_t load_bits(const View& view, int64_t index) {
    if (view.buffer != Buffer::REG) let_others_write();
    op::Load load;
    load.src = element(view, index);
    emit(load);
    return view.dtype == DType::int4 ? load.value >> index % 2 * 4 & 15 : load.value;
}

void store_bits(const View& view, int64_t index, int64_t bits) {
    op::Store store;
    store.dst = element(view, index), store.value = bits;
    if (view.dtype == DType::int4)
        store.value = (bits & 15) << index % 2 * 4 | load_bits(view, index ^ 1) << (index ^ 1) % 2 * 4;
    emit(store);
}

void set_shape_info(View& view, const AscendC::ShapeInfo& info) {
    const auto is_same = [&](const AscendC::ShapeInfo& known) {
        return known.shapeDim == info.shapeDim && known.originalShapeDim == info.originalShapeDim &&
               known.dataFormat == info.dataFormat && std::equal(info.shape, info.shape + info.shapeDim, known.shape) &&
               std::equal(info.originalShape, info.originalShape + info.originalShapeDim, known.originalShape);
    };
    view.shape = std::find_if(shapes.begin(), shapes.end(), is_same) - shapes.begin();
    if (size_t(view.shape) == shapes.size()) shapes.push_back(info);
}

AscendC::ShapeInfo shape_info(const View& view) { return shapes[view.shape]; }

}  // namespace npuviz
