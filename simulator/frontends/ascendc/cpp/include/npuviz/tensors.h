// LocalTensor and GlobalTensor: each is a View with an element type.
#pragma once

#include "npuviz/constants.h"
#include "npuviz/view.h"

namespace AscendC {

constexpr int32_t K_MAX_DIM = 8;
using TTagType = int32_t;

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };

struct ShapeInfo {
    ShapeInfo() = default;
    ShapeInfo(uint8_t rank, const uint32_t sizes[], DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, sizes, rank, sizes, format) {}
    ShapeInfo(uint8_t rank, const uint32_t sizes[], uint8_t original_rank, const uint32_t original_sizes[],
              DataFormat format);

    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM] = {}, originalShape[K_MAX_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;
};

int GetShapeSize(const ShapeInfo& info);

template <class T>
using PrimT = T;

using TBufHandle = uint8_t*;

struct TBuffAddr {
    uint32_t dataLen = 0, bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = 0;
    npuviz::View origin = {};  // the tensor that it was taken from, if any
};

}  // namespace AscendC

namespace npuviz {

void set_shape_info(View& view, const AscendC::ShapeInfo& info);
AscendC::ShapeInfo shape_info(const View& view);
View static_tensor(AscendC::TPosition position, uint32_t address, uint32_t count, DType dtype);
View reinterpreted_bytes(const View& bytes, DType dtype);  // in a header library, a tile of its own
View global_tensor(const void* pointer, uint64_t count, DType dtype);
uint64_t global_size(const View& view);
void hint_l2(const View& view, AscendC::CacheMode mode);
AscendC::TTagType& user_tag(const View& view);

AscendC::TBuffAddr buffer_address(const View& view);
// Nothing on the chip holds such a tensor to its length, so it may reach to the end of its buffer.
View tensor_at_address(const AscendC::TBuffAddr& address, DType dtype);

// A local tensor's `address_`. Assigning to a field moves the tensor.
struct TensorAddress {
    View& view;
    DType dtype;

    operator AscendC::TBuffAddr() const { return buffer_address(view); }

#define NPUVIZ_FIELD(Type, name)                                   \
    Type get_##name() const { return buffer_address(view).name; }  \
    void put_##name(Type value) const {                            \
        AscendC::TBuffAddr address = buffer_address(view);         \
        address.name = value;                                      \
        view = tensor_at_address(address, dtype);                  \
    }                                                              \
    __declspec(property(get = get_##name, put = put_##name)) Type name;
    NPUVIZ_FIELD(uint32_t, dataLen)
    NPUVIZ_FIELD(uint32_t, bufferAddr)
    NPUVIZ_FIELD(uint8_t, logicPos)
#undef NPUVIZ_FIELD
};

struct Tensor {
    View view;

    void SetShapeInfo(const AscendC::ShapeInfo& info) { set_shape_info(view, info); }
    AscendC::ShapeInfo GetShapeInfo() const { return shape_info(view); }
};

// What `a + b` or `a < b` gives for two local tensors; assigning it to a third runs the instruction.
struct Expression {
    void (*assign)(const View& dst, const View& left, const View& right);
    View left, right;
};

}  // namespace npuviz

namespace AscendC {

template <class T>
struct LocalTensor : npuviz::Tensor {
    using PrimType = T;

    LocalTensor() { view.dtype = npuviz::dtype_of<T>; }
    explicit LocalTensor(const npuviz::View& of) : Tensor{of} {}
    LocalTensor(TPosition position, uint32_t address, uint32_t count)
        : Tensor{npuviz::static_tensor(position, address, count, npuviz::dtype_of<T>)} {}

    void operator=(const npuviz::Expression& value) const { value.assign(view, value.left, value.right); }
    LocalTensor operator[](uint32_t index) const { return LocalTensor(view.at(index)); }
    T& operator()(uint32_t index) const { return *(T*)GetPhyAddr(index); }
    T GetValue(uint32_t index) const { return npuviz::from_bits<T>(npuviz::load_bits(view, index)); }
    template <class Value>
    void SetValue(uint32_t index, Value value) const {
        npuviz::store_bits(view, index, npuviz::bits_of((T)value));
    }

    template <class Other>
    LocalTensor<Other> ReinterpretCast() const {
        constexpr npuviz::DType dtype = npuviz::dtype_of<Other>;
        return LocalTensor<Other>(std::is_same_v<T, uint8_t> ? npuviz::reinterpreted_bytes(view, dtype)
                                                             : view.as(dtype));
    }
    template <class Other>
    void SetAddrWithOffset(const LocalTensor<Other>& source, uint32_t index) {
        view = source.view.at(index).as(npuviz::dtype_of<T>);
    }

    void SetAddr(const TBuffAddr& address) { view = npuviz::tensor_at_address(address, npuviz::dtype_of<T>); }
    void InitBuffer(uint32_t address, uint32_t count) {
        SetAddr({uint32_t(npuviz::bytes_of(npuviz::dtype_of<T>, count)), address, nullptr, view.position});
    }
    TBufHandle GetBufferHandle() const { return npuviz::buffer_address(view).bufferHandle; }
    npuviz::TensorAddress get_address() const { return {const_cast<npuviz::View&>(view), npuviz::dtype_of<T>}; }
    __declspec(property(get = get_address, put = SetAddr)) npuviz::TensorAddress address_;

    uint64_t GetPhyAddr(uint32_t index = 0) const { return npuviz::address_of(view.at(index)); }
    int32_t GetPosition() const { return view.position; }
    uint32_t GetSize() const { return view.count; }
    uint32_t GetLength() const { return view.count * sizeof(T); }
    void SetSize(uint32_t count) { view.count = count; }
    void SetBufferLen(uint32_t bytes) { view.count = bytes / sizeof(T); }
    void SetUserTag(TTagType tag) { npuviz::user_tag(view) = tag; }
    TTagType GetUserTag() const { return npuviz::user_tag(view); }
};

template <class T>
struct GlobalTensor : npuviz::Tensor {
    using PrimType = T;

    GlobalTensor() { view.buffer = npuviz::Buffer::GM, view.dtype = npuviz::dtype_of<T>, view.lacks_size = true; }
    explicit GlobalTensor(const npuviz::View& of) : Tensor{of} {}

    void SetGlobalBuffer(T* pointer) { SetGlobalBuffer(pointer, 0), view.lacks_size = true; }
    void SetGlobalBuffer(T* pointer, uint64_t count) {
        view = npuviz::global_tensor(pointer, count, npuviz::dtype_of<T>);
    }
    GlobalTensor operator[](uint64_t index) const {
        GlobalTensor rest(view.at(index));
        rest.view.count = view.count;  // unlike a local tensor, it keeps the size of the whole
        return rest;
    }
    T& operator()(uint64_t index) const { return *GetPhyAddr(index); }
    T GetValue(uint64_t index) const { return npuviz::from_bits<T>(npuviz::load_bits(view, index)); }
    void SetValue(uint64_t index, T value) const { npuviz::store_bits(view, index, npuviz::bits_of(value)); }

    template <class Other>
    GlobalTensor<Other> ReinterpretCast() const {
        return GlobalTensor<Other>(view.as(npuviz::dtype_of<Other>));
    }

    T* GetPhyAddr(uint64_t index = 0) const { return (T*)npuviz::address_of(view.at(index)); }
    uint64_t GetSize() const { return npuviz::global_size(view); }
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode) const {
        npuviz::hint_l2(view, mode);
    }
};

}  // namespace AscendC
