// What tiling code can ask about the chip.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace npuviz {

// Hosts know it as NpuArch (platform/soc_spec.h).
enum class Architecture : uint32_t {
    DAV_1001 = 1001,
    DAV_1002,
    DAV_1003,
    DAV_1004,
    DAV_1999 = 1999,
    DAV_2002 = 2002,
    DAV_2003,
    DAV_2004,
    DAV_2006 = 2006,
    DAV_2102 = 2102,
    DAV_2103,
    DAV_2104,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3003,
    DAV_3004,
    DAV_3102 = 3102,
    DAV_3103,
    DAV_3113 = 3113,
    DAV_3502 = 3502,
    DAV_3505 = 3505,
    DAV_3510 = 3510,
    DAV_3801 = 3801,
    DAV_5101 = 5101,
    DAV_5102,
    DAV_5161 = 5161,
    DAV_9201 = 9201,
    DAV_9202,
    DAV_9301 = 9301,
    DAV_RESV = 0xffff
};

}  // namespace npuviz

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

// The vendor's platform file, by section and key.
struct PlatFormInfos {
    using Section = std::map<std::string, std::string>;

    bool GetPlatformRes(const std::string& section, Section& values) const;
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const;
    template <class... Values>
    bool GetPlatformResWithLock(Values&&... values) const {
        return GetPlatformRes(values...);
    }
    std::map<std::string, std::vector<std::string>> GetAICoreIntrinsicDtype() const;
    void GetLocalMemSize(const LocalMemType& memory, uint64_t& bytes) const;
    uint32_t GetCoreNumByType(const std::string& kind) const;
    uint32_t GetCoreNum() const { return GetCoreNumByType("AiCore"); }
    uint32_t GetCoreNumWithLock() const { return GetCoreNum(); }
};

}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_55,
    ASCEND910_95 = ASCEND950,
    AS31XM1 = 6,
    ASCEND031,
    ASCEND035,
    ASCEND310,
    ASCEND610,
    ASCEND610Lite,
    ASCEND910_93,
    BS9SX1A,
    BS9SX2A,
    HI3796CV300CS,
    HI3796CV300ES,
    MC61AM21A,
    MC62,
    MC62CM12A = MC62,
    SD3403,
    KIRINX90,
    KIRIN9030,
    MC32DM11A,
    ASCEND350,
    RESERVED_VERSION = 99999
};
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

class PlatformAscendC {
public:
    explicit PlatformAscendC(const fe::PlatFormInfos* = nullptr) {}

    uint32_t GetCoreNumAic() const;
    uint32_t GetCoreNumAiv() const;
    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumVector() const { return 0; }
    void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const;
    void GetCoreMemBw(const CoreMemType& memory, uint64_t& bytes_per_cycle) const;  // a cube core's share
    void ReserveLocalMemory(ReservedSize size) { reserved_bytes_ = 8 << 10 << static_cast<int>(size); }
    uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return 1 << 20; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return 1 << 20; }
    SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }  // the vendor's answer on the A3 too
    npuviz::Architecture GetCurNpuArch() const;
    uint32_t GetVecRegLen() const { return 0; }  // only later chips have vector registers
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const;
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
        return CalcTschBlockDim(slices, cube_cores, vector_cores);
    }

private:
    uint32_t reserved_bytes_ = 0;  // of UB
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* soc = nullptr);
};

}  // namespace platform_ascendc

namespace npuviz {
uint64_t usable_bytes(platform_ascendc::CoreMemType memory);
}
