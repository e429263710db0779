// Tiling structs. Host and kernel see the same layout, so saving one is copying its bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace npuviz {

void save_tiling(void* target, size_t capacity, const void* data, size_t bytes);
void load_tiling(void* target, const void* source, size_t bytes);

template <class Struct>
struct TilingData {
    void SaveToBuffer(void* target, size_t capacity) const { save_tiling(target, capacity, this, sizeof(Struct)); }
    size_t GetDataSize() const { return (sizeof(Struct) + 7) / 8 * 8; }
};

}  // namespace npuviz

#define BEGIN_TILING_DATA_DEF(Name) struct Name : npuviz::TilingData<Name> {
#define END_TILING_DATA_DEF };
#define TILING_DATA_FIELD_DEF(Type, name)          \
    Type name = {};                                \
    void set_##name(Type given) { name = given; }  \
    Type get_##name() const { return name; }
#define TILING_DATA_FIELD_DEF_ARR(Type, length, name)                      \
    Type name[length] = {};                                                \
    void set_##name(const Type* given) {                                   \
        for (size_t at = 0; at < size_t(length); ++at) name[at] = given[at]; \
    }                                                                      \
    Type* get_##name() { return name; }
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) alignas(8) Type name;

// Which struct a kernel takes is read from the sources, and becomes NPUVIZ_TILING_STRUCT.
#define REGISTER_TILING_DATA_CLASS(Operator, Struct)
#define REGISTER_TILING_DEFAULT(...)
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...)

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, pointer) \
    Struct name;                                           \
    npuviz::load_tiling(&name, pointer, sizeof name);
#define GET_TILING_DATA(name, pointer) GET_TILING_DATA_WITH_STRUCT(NPUVIZ_TILING_STRUCT, name, pointer)
#define GET_TILING_DATA_MEMBER(Struct, member, name, pointer) \
    decltype(Struct::member) name;                            \
    npuviz::load_tiling(&name, (const uint8_t*)(pointer) + offsetof(Struct, member), sizeof name);
