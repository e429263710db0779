// What Python asks of the device, for a kernel that has no `main` (host/device.py).
#include "cores.h"
#include "files.h"
#include "memory.h"
#include "npuviz/acl.h"
#include "npuviz/launch.h"

using namespace npuviz;

extern "C" int64_t npuviz_map(int64_t memory, int64_t size_bytes, int64_t offset, int64_t image) {
    int64_t start = 0;
    guarded([&] { start = adopt({{memory, size_bytes, offset, image}}).start; });
    return start;
}

extern "C" void npuviz_free(int64_t address) {
    guarded([&] { aclrtFree(reinterpret_cast<void*>(address)); });
}

extern "C" void npuviz_launch(int64_t driver, int64_t blocks, int64_t key, int64_t workspace, bool is_unbatched,
                              Span values, Span is_real) {
    std::vector<Argument> arguments;
    for (int64_t at = 0; at < values.count; ++at) {
        arguments.push_back(is_real.words[at] ? Argument(from_bits<double>(values.words[at]))
                                              : Argument(values.words[at]));
    }
    tiling_key = key, operator_workspace = reinterpret_cast<uint8_t*>(workspace), lacks_batch_mode = is_unbatched;
    guarded([&] {
        watch_files("");
        set_blocks(blocks);
        reinterpret_cast<void (*)(const Argument*)>(driver)(arguments.data());
    });
    operator_workspace = nullptr, lacks_batch_mode = false;
}
