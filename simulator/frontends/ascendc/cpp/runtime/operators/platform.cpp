// Answers about the chip, from its description.
#include <sstream>

#include "core/host.h"
#include "platform/platform_info.h"

using namespace npuviz;
using platform_ascendc::CoreMemType;

namespace {

constexpr uint64_t KEPT_BYTES = 256;  // of UB and of L1, for the messages between cube and vector cores

uint64_t whole_bytes(CoreMemType memory) {
    const int64_t sizes[] = {capacity_of(Buffer::L0A), capacity_of(Buffer::L0B),
                             capacity_of(Buffer::L0C), capacity_of(Buffer::L1),
                             setup.l2_bytes,           capacity_of(Buffer::UB),
                             capacity_of(Buffer::GM),  capacity_of(Buffer::FB),
                             capacity_of(Buffer::BT),  0};
    return sizes[int(memory)];
}

fe::PlatFormInfos::Section section_named(const std::string& name) {
    const auto bytes = [](CoreMemType memory) { return std::to_string(whole_bytes(memory)); };
    const std::string cube_cores = std::to_string(cube_core_count());
    if (name == "version") {
        return {{"SoC_version", setup.soc_version},
                {"Short_SoC_version", setup.family},
                {"NpuArch", std::to_string(setup.architecture)}};
    }
    if (name == "SoCInfo") {
        return {{"ai_core_cnt", cube_cores},
                {"cube_core_cnt", cube_cores},
                {"vector_core_cnt", std::to_string(vector_core_count())},
                {"memory_size", bytes(CoreMemType::HBM)},
                {"l2_size", bytes(CoreMemType::L2)},
                {"core_type_list", "CubeCore,VectorCore"},
                {"cube_vector_combine", "split"},
                {"support_bf16", "1"}};
    }
    if (name == "AICoreSpec") {
        return {{"cube_freq", std::to_string(setup.clock_mhz)},
                {"l0_a_size", bytes(CoreMemType::L0_A)},
                {"l0_b_size", bytes(CoreMemType::L0_B)},
                {"l0_c_size", bytes(CoreMemType::L0_C)},
                {"l1_size", bytes(CoreMemType::L1)},
                {"ub_size", bytes(CoreMemType::UB)},
                {"bt_size", bytes(CoreMemType::BT)},
                {"ubblock_size", "32"},
                {"cube_m_size", "16"},
                {"cube_n_size", "16"},
                {"cube_k_size", "16"}};
    }
    if (name == "AICoreintrinsicDtypeMap") {  // those by which tiling code tells the generations of chips apart
        const char* moved = "u8,s8,f16,u16,s16,f32,s32,u32";
        return {{"Intrinsic_fix_pipe_l0c2out", "f32,s32,f16"},
                {"Intrinsic_fix_pipe_l0c2l1", "f32,s32,f16"},
                {"Intrinsic_fix_pipe_pre_conv_cast", "f322f16,f322bf16"},
                {"Intrinsic_fix_pipe_l12fb", moved},
                {"Intrinsic_data_move_l12bt", moved},
                {"Intrinsic_data_move_out2l1_nd2nz", "u8,s8,f16,bf16,u16,s16,f32,s32,u32"},
                {"Intrinsic_data_move_pad", "uint8,int8,uint16,int16,float16,int32,float32,uint32,bfloat16"},
                {"Intrinsic_mmad",
                 "u32u8u8,s32s8s8,s32u8s8,f16f16f16,f32f16f16,f16f16u2,u8,s8,f162f16,f162f32,f16u2,u8s8,"
                 "h322f32,f32f32f32,f322f32"}};
    }
    return {};
}

}  // namespace

uint64_t npuviz::usable_bytes(CoreMemType memory) {
    return whole_bytes(memory) - (memory == CoreMemType::UB || memory == CoreMemType::L1 ? KEPT_BYTES : 0);
}

namespace fe {

bool PlatFormInfos::GetPlatformRes(const std::string& section, Section& values) const {
    return values = section_named(section), !values.empty();
}

bool PlatFormInfos::GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const {
    const Section values = section_named(section);
    return values.count(key) && (value = values.at(key), true);
}

std::map<std::string, std::vector<std::string>> PlatFormInfos::GetAICoreIntrinsicDtype() const {
    std::map<std::string, std::vector<std::string>> types;
    for (const auto& [intrinsic, listed] : section_named("AICoreintrinsicDtypeMap")) {
        std::istringstream names(listed);
        for (std::string name; getline(names, name, ',');) types[intrinsic].push_back(name);
    }
    return types;
}

void PlatFormInfos::GetLocalMemSize(const LocalMemType& memory, uint64_t& bytes) const {
    bytes = memory < LocalMemType::RESERVED ? whole_bytes(CoreMemType(memory)) : 0;
}

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& kind) const {
    return kind == "VectorCore" || kind == "AIV" ? vector_core_count() : cube_core_count();
}

PlatformInfoManager& PlatformInfoManager::Instance() {
    static PlatformInfoManager manager;
    return manager;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& platform, OptionalInfo& options) {
    using Memory = CoreMemType;
    platform = {
        {setup.family},
        {uint32_t(cube_core_count()), uint32_t(vector_core_count()), whole_bytes(Memory::HBM), whole_bytes(Memory::L2)},
        {whole_bytes(Memory::L0_A), whole_bytes(Memory::L0_B), whole_bytes(Memory::L0_C), whole_bytes(Memory::L1),
         whole_bytes(Memory::UB)}};
    options = {setup.soc_version, platform.soc_info.ai_core_cnt};
    return 0;
}

}  // namespace fe

namespace platform_ascendc {

uint32_t PlatformAscendC::GetCoreNumAic() const { return cube_core_count(); }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return vector_core_count(); }
Architecture PlatformAscendC::GetCurNpuArch() const { return Architecture(setup.architecture); }
void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const {
    bytes = usable_bytes(memory) - (memory == CoreMemType::UB ? reserved_bytes_ : 0);
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memory, uint64_t& bytes_per_cycle) const {
    const int64_t whole = memory == CoreMemType::L2    ? setup.l2_rate
                          : memory == CoreMemType::HBM ? setup.global_rate
                                                       : 0;
    bytes_per_cycle = whole / cube_core_count();
}

uint32_t PlatformAscendC::CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    if (cube_cores == 0 || vector_cores < cube_cores) return slices;
    const uint32_t ratio = vector_cores / cube_cores, blocks = ceil_div(slices, ratio);
    return ratio == 2 && blocks > cube_cores ? 0 : blocks;
}

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* soc) {
    if (soc && *soc) ask::name_chip(soc);
    static PlatformAscendC platform;
    return &platform;
}

}  // namespace platform_ascendc
