// Tiles that a header library cuts from a tensor of a whole buffer's bytes. It states only where each begins.
#include "cores.h"
#include "memory.h"

namespace npuviz {

namespace {

struct Cut {
    int32_t tensor;
    int64_t place, family, buffer_end;  // the tiles of a family are cut in one call of one function
};

struct Cuts : CoreState {
    std::vector<Cut> unsized;
};

bool has_tiles = false;

// Up to the next of its family. The last of those from one line is as long as the one before it.
int64_t extent_of(const Cut& cut, const std::vector<Cut>& cuts) {
    const TensorInfo& tile = tensors[cut.tensor];
    int64_t bytes = cut.buffer_end - tile.address;
    for (const Cut& other : cuts) {
        const int64_t distance = tensors[other.tensor].address - tile.address;
        if (other.family != cut.family || tensors[other.tensor].buffer != tile.buffer) continue;
        if (distance > 0 || (distance < 0 && other.place == cut.place)) bytes = std::min(bytes, std::abs(distance));
    }
    return bytes;
}

}  // namespace

View reinterpreted_bytes(const View& bytes, DType dtype) {
    View cast = bytes.as(dtype);
    if (bytes.tensor < 0 || bytes.offset < 0) return cast;
    const TensorInfo whole = tensors[bytes.tensor];
    if (whole.bytes < capacity_of(whole.buffer) || bytes.offset + BLOCK_BYTES > whole.bytes) return cast;
    const Place& place = *here().place;
    if (!place.is_in_library) return cast;

    static std::unordered_map<int64_t, int64_t> families;
    auto [family, is_new] = families.try_emplace(place.id);
    if (is_new) family->second = ask::tile_family(place.id);
    std::vector<Cut>& cuts = per_core<Cuts>().unsized;
    const auto copy = std::count_if(cuts.begin(), cuts.end(), [&](const Cut& cut) { return cut.place == place.id; });
    cast.tensor = declared_tensor("", -1, whole.buffer, local_address(bytes), BLOCK_BYTES, dtype, copy).tensor;
    cast.offset = 0;
    if (std::none_of(cuts.begin(), cuts.end(), [&](const Cut& cut) { return cut.tensor == cast.tensor; })) {
        cuts.push_back({cast.tensor, place.id, family->second, whole.address + whole.bytes});
    }
    has_tiles = true;
    return cast;
}

void size_tiles() {
    if (!has_tiles || !running) return;
    const std::vector<Cut> cuts = std::exchange(per_core<Cuts>().unsized, {});
    for (const Cut& cut : cuts) {
        const int64_t bytes = extent_of(cut, cuts);
        if (bytes > tensors[cut.tensor].bytes) tensors[cut.tensor].bytes = ask::grow_tile(cut.tensor, bytes);
    }
}

}  // namespace npuviz
