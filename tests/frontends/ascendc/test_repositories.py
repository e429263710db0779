"""An operator takes headers, sources and settings from the repository around it."""

import shutil
import struct

import pytest

import npuviz
from npuviz.launch.targets import resolve
from simulator.chip_files import load_chip
from simulator.frontends.ascendc.opdef.description import Tensor
from simulator.frontends.ascendc.operators.host import OperatorHost
from simulator.frontends.ascendc.project.layout import operator_layout
from simulator.frontends.ascendc.run import build_only
from simulator.frontends.ascendc.workshop import Workshop
from tests.frontends.ascendc.marked import PROGRAMS, line_of

REPOSITORY = PROGRAMS / "repository"
PROBE, TWIN = REPOSITORY / "math/probe", REPOSITORY / "math/probe_twin"
TILING = PROBE / "op_host/arch22/probe_tiling.cpp"
ROW = Tensor("DT_FLOAT", (8,))


def host_of(target):
    job = resolve(target)
    return OperatorHost(Workshop(job), operator_layout(job))


@pytest.fixture(scope="module")
def probe():
    return host_of(PROBE)


@pytest.fixture
def twin(tmp_path):
    return shutil.copytree(REPOSITORY, tmp_path / "a copy") / "math/probe_twin"


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_an_operator_opens_as_it_lies_and_its_host_is_told_of_the_chosen_chip():
    run = npuviz.run(PROBE, args=["float32[3,7]", "float32[1]", "int64[18]"], chip="910B4")
    y = run.outputs["y"].tolist()
    assert y[:6] == [10, 20, 30, 40, 5, 32]
    assert y[6:12] == [4, 40, 2201, 192 << 10, (192 << 10) - 256, (512 << 10) - 256]
    assert y[12:] == [-3, 7, 127, 4, 2, 2]


@pytest.mark.parametrize(
    ("x", "mark", "words"),
    [
        (Tensor("DT_FLOAT", ()), "scalar", "x has 0 axes"),
        (Tensor("DT_FLOAT8_E5M2", (8,)), "type", "The type of x is DT_FLOAT8_E5M2, and must be float"),
    ],
)
def test_a_refusal_quotes_the_log_and_is_at_its_first_error(probe, x, mark, words):
    with pytest.raises(npuviz.LoadError) as refused:
        probe.tile([[x], [ROW]], [[ROW]], {})
    assert (refused.value.file, refused.value.line) == (str(TILING), line_of(TILING, mark))
    assert refused.value.message.splitlines()[1:] == [
        f"  probe_tiling.cpp:{line_of(TILING, mark)}: {words}",
        f"  probe_tiling.cpp:{line_of(TILING, 'passed-on')}: no class fits",
    ]


def test_lesser_messages_are_printed_on_request(probe, monkeypatch):
    probe.tile([[ROW], [ROW]], [[ROW]], {})
    assert probe.output == ""
    monkeypatch.setenv("ASCEND_GLOBAL_LOG_LEVEL", "0")
    probe.tile([[ROW], [ROW]], [[ROW]], {})
    assert "only on request" in probe.output


def test_a_source_that_does_not_build_is_an_error_only_when_it_is_called(probe):
    with pytest.raises(npuviz.LoadError, match="only for later chips") as refused:
        probe.tile([[ROW], [ROW]], [[ROW]], {"later": True})
    assert refused.value.line == line_of(PROBE / "op_host/probe_tiling_arch35.cpp", "atvoss")


def test_the_shared_inference_broadcasts(probe):
    assert probe.infer_outputs([[Tensor("DT_FLOAT", (3, 1, 1))], [ROW]], {}) == [Tensor("DT_FLOAT", (3, 1, 8))]
    with pytest.raises(npuviz.LoadError, match=r"\[\[3\], \[8\]\] do not broadcast"):
        probe.infer_outputs([[Tensor("DT_FLOAT", (3,))], [ROW]], {})


def test_the_tiling_function_may_be_a_dependencys():
    assert struct.unpack_from("q", host_of(TWIN).tile([], [], {}).data) == (77,)


def test_operators_may_each_have_a_folder_in_op_host_and_op_kernel(twin):
    for side, name in (("op_host", "probe_twin_def.cpp"), ("op_kernel", "probe_twin.cpp")):
        (twin / side / "first").mkdir()
        (twin / side / name).rename(twin / side / "first" / name)
    (twin / "op_host/second.cpp").write_text("#error\nOP_ADD(Second);")
    assert host_of(twin / "op_kernel/first/probe_twin.cpp").operator.name == "ProbeTwin"


def test_a_host_may_include_the_json_library(twin):
    edit(twin / "op_host/probe_twin_def.cpp", "struct", "#include <nlohmann/json_fwd.hpp>\nnlohmann::json* j;\nstruct")
    assert host_of(twin).operator.name == "ProbeTwin"


def test_a_host_may_zero_an_array_of_variable_length_and_ask_for_bandwidths(twin):
    probe = twin.with_name("probe")
    asked = """uint64_t count = 3, rates[2];
        for (int round = 0; round < 2; ++round) {
            int64_t sums[count] = {0};
            static const int fixed[2] = {};
            plan.set_count(sums[2] += 5 + fixed[1]);
        }
        using platform_ascendc::CoreMemType;
        platform_ascendc::PlatformAscendC().GetCoreMemBw(CoreMemType::HBM, rates[0]);
        platform_ascendc::PlatformAscendC().GetCoreMemBw(CoreMemType::L2, rates[1]);
        plan.set_count(plan.get_count() + 10 * rates[0] + 1000 * rates[1]);"""
    edit(probe / TILING.relative_to(PROBE), "plan.set_count(WholeTiles(shape.GetShapeSize()));", asked)
    costs = load_chip("910B1").costs
    (count,) = struct.unpack_from("q", host_of(probe).tile([[ROW], [ROW]], [[ROW]], {}).data)
    assert count == 5 + 10 * (costs.global_bytes_per_cycle // 24) + 1000 * (costs.l2_bytes_per_cycle // 24)


def test_a_kernel_takes_the_settings_of_the_library_that_lists_it(tmp_path):
    kernel = tmp_path / "csrc/gate/op_kernel/gate.cpp"
    for folder in (kernel.parent, tmp_path / "csrc/utils", tmp_path / "csrc/others"):
        folder.mkdir(parents=True)
    kernel.write_text("__global__ __aicore__ void gate() {}")
    (tmp_path / "CMakeLists.txt").write_text("project(all)\nset(BASE ${PROJECT_SOURCE_DIR}/csrc)")
    (tmp_path / "csrc/CMakeLists.txt").write_text("""
        ascendc_library(other STATIC other.cpp)
        ascendc_include_directories(other PRIVATE others)
        set(SOURCES ${BASE}/gate/op_kernel/gate.cpp)
        ascendc_library(gates STATIC ${SOURCES})
        ascendc_include_directories(gates PRIVATE ${BASE}/utils ${UNKNOWN}/include)
        ascendc_compile_definitions(gates PRIVATE -DWIDTH=128 DEPTH=2 -DHAVE_TILING)
        ascendc_compile_options(gates PRIVATE --cce-auto-sync=off -mllvm)""")
    job = resolve(kernel.parents[1], defines={"DEPTH": 3}, include_dirs=[tmp_path])
    assert (job.include_dirs, job.auto_sync) == ((tmp_path, tmp_path / "csrc/utils"), False)
    assert job.defines == {"WIDTH": "128", "DEPTH": 3, "HAVE_TILING": "1"}


def test_automatic_sync_is_the_repositorys_unless_it_is_given():
    kernel = TWIN / "op_kernel/probe_twin.cpp"
    assert [resolve(target).auto_sync for target in (PROBE, TWIN, kernel)] == [True, False, False]
    assert resolve(TWIN, chip="910C").auto_sync
    assert resolve(TWIN, auto_sync=True).auto_sync


@pytest.mark.parametrize(
    ("text", "is_on"),
    [
        ("add_ops_compile_options(OP_NAME Other OPTIONS --cce-auto-sync=off)\n"
         "add_ops_compile_options(OP_NAME ProbeTwin OPTIONS --cce-auto-sync=on)\n"
         "add_ops_compile_options(OP_NAME Third OPTIONS --cce-auto-sync=off)", True),
        ('\ufeffset(FLAGS "-Werror --cce-auto-sync=off")\r\nADD_OPS_COMPILE_OPTIONS(ALL OPTIONS ${FLAGS})', False),
        ("add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC true)\n"
         "add_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC false)", True),
        ("#[[\nadd_kernel_sources(AUTO_SYNC true)\n]] ) endif() else(", False),
    ],
)  # fmt: skip
def test_the_build_file_outranks_the_repositorys_list(twin, text, is_on):
    (twin / "CMakeLists.txt").write_text(text, encoding="utf-8")
    assert resolve(twin).auto_sync is is_on


def test_a_list_of_settings_that_is_not_json_is_named(twin):
    (twin.parents[1] / "scripts/kernel/binary_config/ascendc_config.json").write_text("[{")
    with pytest.raises(npuviz.LoadError, match=r"ascendc_config\.json: this is not a JSON list"):
        resolve(twin)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("struct", '#include "catlass/catlass.hpp"\nstruct', "third_party/catlass, which is not checked out"),
        ("struct", '#include "tiling/hccl/hccl_tiling.h"\nstruct', "HCCL"),
        ("AICore()", 'MC2().HcclGroup("group"); AICore()', "HCCL"),
        ("struct", '#include "lib/conv/conv3d/conv3d_tiling.h"\nstruct', "convolution library"),
    ],
)
def test_what_a_host_lacks_is_told_by_its_kind(twin, old, new, words):
    (twin.parents[1] / ".gitmodules").write_text('[submodule "catlass"]\n\tpath = third_party/catlass\n')
    edit(twin / "op_host/probe_twin_def.cpp", old, new)
    with pytest.raises(npuviz.LoadError, match=words):
        build_only(resolve(twin), print)


def test_an_operator_for_later_chips_is_told_as_such(twin):
    edit(twin / "op_host/probe_twin_def.cpp", "ascend910b", "ascend950")
    edit(twin / "op_kernel/probe_twin.cpp", "kernel_operator.h", "simt_api/asc_simt.h")
    with pytest.raises(npuviz.LoadError, match="only for ascend950, which npuviz does not simulate"):
        build_only(resolve(twin), print)
    (twin / "op_kernel/probe_twin.cpp").rename(twin / "op_kernel/probe_twin_apt.cpp")
    with pytest.raises(npuviz.LoadError, match="kernels only for other chips"):
        resolve(twin)
