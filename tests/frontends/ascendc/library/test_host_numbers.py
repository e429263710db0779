"""The numbers from which tiling functions compute their tiles. The expected ones are the vendor's, in CANN 9.0."""

import pytest

import npuviz

PLATFORM = {
    "platform.GetCoreMemSize(Memory::L1, bytes); show(bytes)": [(512 << 10) - 256],
    "platform.GetCoreMemSize(Memory::L2, bytes); show(bytes)": [96 << 20],
    "auto copy = platform; copy.ReserveLocalMemory(platform_ascendc::ReservedSize::RESERVED_SIZE_16K);"
    "copy.GetCoreMemSize(Memory::UB, bytes); show(bytes)": [(176 << 10) - 256],
    "show(platform.CalcTschBlockDim(39, 20, 40), platform.CalcTschBlockDim(41, 20, 40))": [20, 0],
}
# Each fills `most` and `least`, or a factor and its extra bytes.
SIZES = {
    "GetErfMaxMinTmpSize(S(1000), 2, false": [16000, 2048],
    "GetErfTmpBufferFactorSize(2": [8, 0],
    "GetSinMaxMinTmpSize(S(10), 4, true": [512, 512],
    "GetFloorMaxMinTmpSize(S(1000), 4, false": [0, 0],
    "GetLgammaMaxMinTmpSize(S(1000), 2, false": [52000, 6656],
    "GetSortMaxMinTmpSize(S(128), ge::DT_FLOAT, ge::DT_UINT32, false, SortConfig{}": [0, 0],
    "GetLgammaTmpBufferFactorSize(2": [13, 0],
    "GetGeluMaxMinTmpSize(S(1000), 2": [12000, 768],
    "GetPowerMaxMinTmpSize(S(1000), S(1), false, 4, false": [20256, 1536],
    "GetPowerTmpBufferFactorSize(true, true, false, 2": [14, 256],
    "GetLayerNormMaxMinTmpSize(S(2, 5, 64, 60), 4, true": [5248, 640],
    "GetLayerNormMaxMinTmpSize(S(10, 60), 2, false, true, false": [8768, 1088],
    "GetLayerNormGradMaxMinTmpSize(S(2, 5, 64, 60), 2, false": [73728, 11520],
    "GetGroupNormMaxMinTmpSize(S(2, 6, 2, 3), 2, false, 2": [2368, 640],
    "GetReduceSumMaxMinTmpSize(S(16, 128), ge::DT_FLOAT, ReducePattern::AR, true, false": [4096, 4096],
    "GetReduceMaxMaxMinTmpSize(S(12, 20), ge::DT_FLOAT16, ReducePattern::RA, true, false": [512, 512],
    "GetCumSumMaxMinTmpSize(S(20, 32), 2, true, false": [6144, 3072],
    "GetTopKMaxMinTmpSize(platform, 256, 4, false, false, TopKMode::TOPK_NORMAL, true, 2": [5120, 5120],
    "GetBroadCastMaxMinTmpSize(platform, S(20, 1), S(20, 30), 4, false": [3328, 1280],
    "GetSelectMaxMinTmpSize(S(64, 128), S(1), 2, S(64, 128), 1, true": [16896, 8704],
    "GetAscendDequantMaxMinTmpSize(S(4, 64), 4": [1568, 800],
}
TILINGS = {
    "show(GetSoftMaxMinTmpSize(S(32, 512), 4, false), GetSoftMaxMaxTmpSize(S(32, 512), 4, false))": [2336, 74752],
    "show(GetSoftMaxFlashV2MinTmpSize(S(32, 1024), 2, 4, true, true))": [8 * 4 * (8 + 1024 + 128)],
    "show(GetConcatTmpSize(platform, 64, 2), GetSortTmpSize(platform, 64, 2))": [0, 512],
    "SoftMaxTiling t; SoftMaxTilingFunc(S(30, 100), 4, 13000, t); show(t.splitM, t.rangeM, t.tailM)": [16, 1, 14],
    "SoftMaxTiling t; SoftMaxTilingFunc(S(24, 128), 4, 16000, t); show(t.splitM, IsBasicBlockInSoftMax(t))": [8, 1],
    "SoftMaxTiling t; SoftMaxTilingFunc(S(30, 128), 4, 16000, t); show(IsBasicBlockInSoftMax(t))": [0],
    "constexpr SoftMaxTiling t = SoftMaxFlashV2TilingFunc({64, 512}, 4, 4, 8192); show(t.splitM, t.tailM)": [24, 16],
    "LayerNormTiling t; GetLayerNormNDTilingInfo(S(2, 5, 64, 60), 3000, 2, false, t);"
    "show(t.bsCurLength, t.loopRound, t.inputTailSize, t.thirdTmpStartPos)": [3, 3, 64, 416],
    "RmsNormTiling t; show(GetRmsNormTilingInfo(S(1, 8, 64), S(1, 8, 64), 256, 4, t))": [0],
    "RmsNormTiling t; GetRmsNormTilingInfo(S(1, 8, 64), S(1, 8, 64), 1024, 4, t); show(t.mainBsLength)": [3],
    "TopkTiling t; TopKTilingFunc(platform, 32, 4, 3, 4, true, TopKMode::TOPK_NSMALL, true, t);"
    "show(t.tmpLocalSize, t.vreduceValMask0, t.vreduceIdxMask0)": [272, 0b010101, 0b101010],
}
NUMBERS = PLATFORM | TILINGS | {f"{call}, most, least); show(most, least)": sizes for call, sizes in SIZES.items()}
SOURCE = """#include "kernel_operator.h"
#include "tiling/tiling_api.h"
using namespace AscendC;
using Memory = platform_ascendc::CoreMemType;
#define S(...) TensorShape(std::vector<int64_t>{__VA_ARGS__})
template <class... Each> void show(Each... numbers) { (printf("%lld ", (long long)numbers), ...); printf(";"); }
__global__ __vector__ void idle() { PipeBarrier<PIPE_ALL>(); }
int main() {
    auto& platform = *platform_ascendc::PlatformAscendCManager::GetInstance();
    uint64_t bytes = 0;
    uint32_t most = 0, least = 0;
    STATEMENTS
    idle<<<1, nullptr, nullptr>>>();
}
""".replace("STATEMENTS", "\n".join(f"{{ {statement}; }}" for statement in NUMBERS))


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    source = tmp_path_factory.mktemp("host") / "host.asc"
    source.write_text(SOURCE)
    printed = "".join(npuviz.run(source, chip="910B4").summary()["prints"])
    return dict(zip(NUMBERS, printed.split(";"), strict=False))


@pytest.mark.parametrize("statement", NUMBERS)
def test_a_host_function_gives_the_vendors_numbers(shown, statement):
    assert [int(word) for word in shown[statement].split()] == NUMBERS[statement]
