"""An operator runs the test cases that it brings. The operator here is y = scale * x - bias."""

import json
import shutil
from importlib.util import find_spec

import numpy as np
import pytest

import npuviz
from npuviz.cli.entry import main
from simulator.frontends.ascendc.build.unset_fields import unset_fields
from simulator.frontends.ascendc.project.cases.checkers import checkers_limits
from simulator.frontends.ascendc.project.cases.model import Limits
from simulator.frontends.ascendc.project.samples.generator import Generator
from simulator.frontends.job import Job
from tests.frontends.ascendc.marked import PROGRAMS

GOLDEN = """\
import torch_npu  # unused, as in many of the vendor's
__golden__ = {"kernel": {"affine": "affine_golden"}}
def affine_golden(x, bias, *, scale=1.0, **kwargs):
    return scale * x - bias
"""
ROW = '{name},"({shape},{shape})","(\'{dtype}\',)","({shape},)","(\'{dtype}\',)",{{\'scale\': 3.0}},"((2, 5),)","((0.005, 0.001),)",备注\n'  # noqa: E501
ROWS = [("large", "(4,16)", "float32"), ("empty", "(0,)", "float32"), ("refused", "(3,)", "float32")]
ROWS += [("half", "(8,)", "float16"), ("eight_bits", "(8,)", "float8_e5m2"), ("small", "(2,8)", "float32")]
TABLE = (
    "testcase_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes,input_data_ranges,"
    "precision_tolerances,remark\n"
) + "".join(ROW.format(name=name, shape=shape, dtype=dtype) for name, shape, dtype in ROWS)
TTK = {"tests/assets/golden.py": GOLDEN, "tests/st/arch35/ttk_kernel_affine.csv": TABLE}

EXAMPLE = """\
#include <cstdio>
#include <memory>
#include "acl/acl.h"
#include "aclnn_affine.h"
aclTensor* tensor(const char* name) {
    const int64_t shape[] = {2, 4};
    void* data;
    aclrtMalloc(&data, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    if (FILE* file = fopen(name, "rb")) fread(data, 1, 32, file);
    return aclCreateTensor(shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 2, data);
}
int main() {
    std::unique_ptr<aclTensor, aclnnStatus (*)(const aclTensor*)> guard(nullptr, aclDestroyTensor);
    uint64_t size;
    aclOpExecutor* executor;
    aclnnAffineGetWorkspaceSize(tensor("../input/b.bin"), tensor("../input/a.bin"), 2.5, tensor(""), &size, &executor);
    return aclnnAffine(nullptr, size, executor, nullptr);
}
"""
EXAMPLE_DATA = """\
import numpy as np
a, b = np.random.uniform(1, 2, (2, 8)).astype("float32")
a.tofile("input/a.bin")
b.tofile("input/b.bin")
(2.5 * b - a).tofile("output/golden.bin")
"""
KERNEL_TEST = """\
TEST_F(AffineTest, sixteen) {
    system("cd ./affine_data/ && python3 " "gen_data.py '(16)' 'float32'");
    system("cd ./affine_data/ && python3 compare_data.py");
}
"""
KERNEL_TEST_DATA = """\
import sys
import numpy as np
import tensorflow as tf
types = {"float32": np.float32, "bfloat16": tf.bfloat16.as_numpy_dtype}
x, bias = np.random.uniform(1, 2, (2, int(sys.argv[1].strip("()")))).astype(types[sys.argv[2]])
bias.tofile("float32_input_bias_affine.bin")
x.tofile("float32_input_x_affine.bin")
(SCALE * x - bias).tofile("float32_golden_affine.bin")
"""
TILING_TEST = """\
TEST_F(AffineTiling, plain) {
    gert::StorageShape shape = {{3, 8}, {3, 8}};
    gert::TilingContextPara para("Affine",
        {{shape, ge::DT_FLOAT, ge::FORMAT_ND}, {{{3, 8}, {3, 8}}, ge::DT_FLOAT, ge::FORMAT_ND}},
        {{shape, ge::DT_FLOAT, ge::FORMAT_ND}},
        {{"factor", Ops::Math::AnyValue::CreateFrom<float>(4.0f)}}, &info);
    ExecuteTestCase(para, ge::GRAPH_SUCCESS);
}
"""
EXECUTOR = """\
from atk.tasks.api_execute import register
from atk.tasks.api_execute.base_api import BaseApi
@register("affine")
class Executor(BaseApi):
    def __call__(self, input_data, with_output=False):
        given = input_data.kwargs
        return given["scale"] * given["self"] - given["biasOptional"]
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """One path for all, so that the operator is built once."""
    return shutil.copytree(PROGRAMS / "affine", tmp_path_factory.mktemp("cases") / "我的 算子" / "affine")


@pytest.fixture
def bringing(home):
    def write(files, encoding="utf-8", newline="\n"):
        for name, text in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text, encoding, newline=newline)
        return home

    yield write
    for name in ("tests", "examples"):
        shutil.rmtree(home / name, ignore_errors=True)


def said(run):
    return {finding.kind: finding.message for finding in run.findings if finding.severity != "advice"}


def is_affine(run, scale):
    return np.allclose(run.outputs["y"], scale * run.inputs["x"] - run.inputs["bias"], atol=1e-5)


def test_the_smallest_case_of_use_runs_with_its_own_tolerance(bringing, tmp_path):
    project = bringing(TTK)
    before = sorted(project.rglob("*"))
    run = npuviz.run(project)
    summary = run.summary()
    assert summary["case"] == {"name": "small", "file": "tests/st/arch35/ttk_kernel_affine.csv"}
    assert (said(run), summary["made_up"], summary["comparisons"]["y"]["rtol"]) == ({}, [], 0.005)
    assert is_affine(run, 3) and run.inputs["x"].shape == (2, 8) and run.inputs["x"].min() >= 2
    assert sorted(project.rglob("*")) == before
    run.save(tmp_path / "case.npurun")
    assert npuviz.load(tmp_path / "case.npurun").summary()["case"] == summary["case"]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("gbk", "\r\n"), ("utf-8-sig", "\r\n")])
def test_cases_are_listed_however_they_were_saved(bringing, encoding, newline, capfd):
    project, names = bringing(TTK, encoding, newline), ["refused", "half", "small", "large", "empty"]
    assert npuviz.cases(project) == names
    assert main(["cases", str(project), "--json"]) == 0 and json.loads(capfd.readouterr().out) == names


def test_a_named_case_runs_or_says_why_not(bringing, capfd):
    project = bringing(TTK)
    assert main(["run", str(project), "--case", "large"]) == 0
    assert "Case large, from tests/st/arch35/ttk_kernel_affine.csv" in capfd.readouterr().out
    for keywords, words in [
        ({"case": "larg"}, "did you mean"),
        ({"case": "half"}, "does not take x float16"),
        ({"case": "large", "args": ["float32[8]"]}, "either case or args"),
    ]:
        with pytest.raises(npuviz.LoadError, match=words):
            npuviz.run(project, **keywords)
    assert npuviz.cases("vector_add") == []


def test_the_reference_follows_the_runs_own_values_and_its_own_edits(bringing):
    run = npuviz.run(bringing(TTK), case="small", kwargs={"scale": -2.0}, inputs={"x": "ones"})
    assert (said(run), run.summary()["compared"]) == ({}, ["y"]) and is_affine(run, -2) and run.inputs["x"].max() == 1
    assert "--case small" in run.result.command
    project = bringing({"tests/assets/golden.py": GOLDEN.replace("- bias", "+ bias")})
    assert "mismatch" in said(npuviz.run(project, case="small", kwargs={"scale": -2.0}, inputs={"x": "ones"}))


def test_a_missing_package_is_named_and_the_run_goes_on(bringing):
    run = npuviz.run(bringing(TTK | {"tests/assets/golden.py": "import nowhere\n" + GOLDEN}))
    assert run.ok and is_affine(run, 3) and "pip install nowhere" in said(run)["unchecked"]


def test_an_examples_own_call_says_which_file_and_attribute_is_which(bringing):
    project = bringing({"examples/Naive/main.cpp": EXAMPLE, "examples/Naive/gen_data.py": EXAMPLE_DATA})
    run = npuviz.run(project)
    assert (npuviz.cases(project), said(run), run.summary()["compared"]) == (["Naive"], {}, ["y"])
    assert is_affine(run, 2.5) and run.outputs["y"].shape == (2, 4)
    assert "changes scale" in said(npuviz.run(project, kwargs={"scale": 2.0}))["unchecked"]

    own = project / "examples/Naive/input/b.bin"
    own.parent.mkdir()
    np.full(8, 7, "float32").tofile(own)
    run = npuviz.run(project)
    assert run.ok and run.inputs["x"].min() == 7 and "your b.bin" in said(run)["unchecked"]
    assert np.fromfile(own, "float32").tolist() == [7] * 8


def test_an_operator_with_no_output_is_compared_in_place_on_the_arguments_of_its_run_script(tmp_path):
    project = shutil.copytree(PROGRAMS / "affine", tmp_path / "affine")
    host, kernel, example = project / "op_host/affine.cpp", project / "op_kernel/affine.cpp", project / "examples/Naive"
    host.write_text(host.read_text().replace('Output("y")', "//").replace("GetOutputShape(0)->", "GetInputShape(1)->"))
    kernel.write_text(kernel.read_text().replace("GM_ADDR y, ", "").replace("float*)y", "float*)bias"))
    example.mkdir(parents=True)
    (example / "main.cpp").write_text(EXAMPLE.replace('tensor(""), ', ""))
    (example / "gen_data.py").write_text("import sys\n" + EXAMPLE_DATA.replace("2.5", "float(sys.argv[1])"))
    for scale, kinds in (("2.5", []), ("3", ["mismatch"])):
        (example / "run.sh").write_text(f"cd $HERE\r\n  python3 gen_data.py '{scale}'\r\n./execute\r\n")
        run = npuviz.run(project)
        assert ([*said(run)], run.summary()["compared"]) == (kinds, ["bias"])


@pytest.mark.parametrize(("scale", "compared", "kinds"), [(1, ["y"], []), (5, [], ["unchecked"])])
def test_attributes_that_a_kernel_test_does_not_state_give_no_false_mismatch(bringing, scale, compared, kinds):
    script = KERNEL_TEST_DATA.replace("SCALE", str(scale))
    files = {"tests/ut/op_kernel/test_affine.cpp": KERNEL_TEST, "tests/ut/op_kernel/affine_data/gen_data.py": script}
    run = npuviz.run(bringing(files))
    assert (run.summary()["case"]["name"], run.summary()["compared"], [*said(run)]) == ("sixteen", compared, kinds)


def test_a_scripts_variables_give_the_attributes_and_small_inputs_that_it_does_not_save(bringing):
    script = """\
import sys
import numpy as np
def make(count, scale):
    x, bias = np.random.rand(int(count)).astype("float32"), list(range(int(count)))
    x.tofile("input_x.bin")
    (float(scale) * x - bias).astype("float32").tofile("golden.bin")
make(*sys.argv[1:])
"""
    test = """TEST_F(AffineTest, eight) {
        int count = 8;
        float factor = 2.5f;
        system(("python3 gen_data.py " + std::to_string(count) + " '" + to_string(factor) + "'").c_str());
    }"""
    run = npuviz.run(bringing({"tests/ut/op_kernel/test.cpp": test, "tests/ut/op_kernel/data/gen_data.py": script}))
    assert (said(run), run.summary()["compared"], run.inputs["bias"].tolist()) == ({}, ["y"], [*range(8)])
    assert is_affine(run, 2.5)


def test_a_kernel_tests_launch_says_which_file_is_which_input(bringing):
    script = KERNEL_TEST_DATA.replace("SCALE", "1").replace("_bias_", "_t1_").replace("_x_", "_t2_")
    launch = """std::string name = "./affine_data/" + type + "_input_t1_affine.bin";
    ReadFile(name, bytes, second, bytes);
    // ReadFile("./affine_data/float32_input_t2_affine.bin", bytes, second, bytes);
    ReadFile(path + "/affine_data/float32_input_t2_affine.bin", bytes,
             (void*)first, bytes);
    ICPU_RUN_KF(affine<0, 1>, 1, (uint8_t*)(first), second, y, workspace, tiling);
    }"""
    test = KERNEL_TEST.replace("}", launch)
    run = npuviz.run(bringing({"tests/ut/op_kernel/test.cpp": test, "tests/ut/op_kernel/data/gen_data.py": script}))
    assert (said(run), run.summary()["compared"]) == ({}, ["y"]) and is_affine(run, 1)


def test_a_script_that_lacks_a_package_for_one_type_is_asked_for_the_next(bringing):
    script = KERNEL_TEST_DATA.replace("SCALE", "1") + "if sys.argv[2] == 'bfloat16':\n    import nowhere\n"
    test = KERNEL_TEST.replace("sixteen", "eight").replace("(16)' 'float32", "(8)' 'bfloat16") + KERNEL_TEST
    run = npuviz.run(bringing({"tests/ut/op_kernel/test.cpp": test, "tests/ut/op_kernel/data/gen_data.py": script}))
    assert (run.summary()["case"]["name"], run.summary()["compared"]) == ("sixteen", ["y"])


def test_an_attribute_that_is_not_stated_is_zero_if_it_has_no_default_that_serves(tmp_path):
    project = shutil.copytree(PROGRAMS / "affine", tmp_path / "affine")
    host, data = project / "op_host/affine.cpp", project / "tests/ut/op_kernel/data"
    text = host.read_text().replace(".Float(1);", '.Float(1); Attr("mode").Int(1); Attr("dim").Int();')
    host.write_text(text.replace("% 8 ||", "% 8 || *context->GetAttrs()->GetInt(1) ||"))
    data.mkdir(parents=True)
    (data / "gen_data.py").write_text(KERNEL_TEST_DATA.replace("SCALE", "1"))
    (data.parent / "test.cpp").write_text(KERNEL_TEST)
    assert npuviz.run(project).summary()["compared"] == ["y"]
    with pytest.raises(npuviz.LoadError, match="refuses"):
        npuviz.run(project, kwargs={"mode": 1})


def test_of_doubtful_cases_the_least_doubtful_runs(bringing):
    def listed(function, size):
        tensors = [{"name": name, "type": "tensor", "dtype": "fp32", "shape": [size]} for name in ("beta", "self")]
        for_aclnn = {"name": "cubeMathType", "type": "attr", "dtype": "int8_t", "range_values": 3}
        return json.dumps([{"aclnn_name": function, "api_type": "absent", "inputs": [*tensors, for_aclnn]}])

    files = {"tests/st/other.json": listed("Other", 8), "tests/st/own.json": listed("Affine", 16)}
    run = npuviz.run(bringing(files | {"tests/assets/golden.py": GOLDEN}))
    assert (run.summary()["case"]["name"], run.summary()["compared"]) == ("own-0", ["y"]) and is_affine(run, 1)


@pytest.mark.parametrize(
    ("reading", "size"),
    [
        ("size = int(sys.argv[1]) if len(sys.argv) > 1 else 24", 24),
        ("# python script.py 40\nsize = int(sys.argv[1])", 40),
        (
            "# python gen_data.py '(shape)' 'dtype'\n"
            "def count(shape, d_type='float32', other=None):\n"
            "    n, c, h, w = eval(shape)\n"
            "    return h * w\n"
            "size = count(*sys.argv[1:])",
            256,
        ),
    ],
)
def test_a_script_that_no_test_calls_is_run_and_its_one_input_serves_two_ports(bringing, reading, size):
    script = f"import sys\nimport numpy as np\n{reading}\nx = np.ones(size, 'float32')\n"
    script += "x.tofile('input.bin')\n(2 * x).tofile('golden.bin')\n"
    run = npuviz.run(bringing({"tests/ut/op_kernel/data/gen_data.py": script}), kwargs={"scale": 3.0})
    assert (said(run), run.summary()["compared"], run.outputs["y"].tolist()) == ({}, ["y"], [2] * size)


@pytest.mark.parametrize(
    "call",
    [
        'RunGenData("./data", {"\'(24)\'", type});',
        'string command = "python3 gen_data.py \'(" + std::to_string(size) + ")\' " + type;',
    ],
)
def test_a_kernel_test_may_leave_the_script_to_a_helper_and_name_its_golden_file_as_an_output(bringing, call):
    test = f"void Check(int size, const string& type) {{ {call} }}\n"
    test += 'TEST_F(AffineTest, helped) { Check(24, "float32"); }'
    script = KERNEL_TEST_DATA.replace("SCALE", "1").replace("float32_golden_affine", "output_y")
    run = npuviz.run(bringing({"tests/ut/op_kernel/test.cpp": test, "tests/ut/op_kernel/data/gen_data.py": script}))
    assert (run.summary()["case"]["name"], run.summary()["compared"], run.outputs["y"].size) == ("helped", ["y"], 24)


def test_a_golden_file_of_another_name_serves_and_tensorflow_waits_until_it_is_used(bringing):
    slow = "raise ImportError('it would take long')"
    golden = "import tensorflow as tf\ntf.bfloat16.as_numpy_dtype(1)\n" + GOLDEN
    files = {"tests/st/cases.csv": TABLE, "tests/assets/affine_kernel_golden.py": golden}
    run = npuviz.run(bringing(files | {"tests/assets/tensorflow.py": slow}))
    assert (said(run), run.summary()["compared"]) == ({}, ["y"])


def test_a_tiling_test_gives_shapes_and_attributes(bringing):
    run = npuviz.run(bringing({"tests/ut/op_host/test_affine_tiling.cpp": TILING_TEST}))
    assert is_affine(run, 4) and run.outputs["y"].shape == (3, 8) and run.summary()["made_up"] == ["x", "bias"]


@pytest.mark.parametrize(("factor", "compared"), [('given["scale"]', ["y"]), ("7", [])])
def test_an_atk_case_is_mapped_by_name_and_an_ignored_attribute_is_no_mismatch(bringing, factor, compared):
    executor = EXECUTOR.replace('given["scale"]', factor)
    tensor = {"type": "tensor", "dtype": "fp32", "shape": [8], "range_values": [-5, 5]}
    scale = {"name": "scale", "type": "attr", "dtype": "double", "shape": None, "range_values": 0.5}
    inputs = [{"name": "biasOptional", **tensor}, scale, {"name": "self", **tensor}]
    listed = json.dumps([{"id": 4, "name": "affine", "aclnn_name": "Affine", "api_type": "affine", "inputs": inputs}])
    run = npuviz.run(bringing({"tests/st/a/atk_aclnnAffine.json": listed, "tests/st/a/executor.py": executor}))
    assert run.ok and is_affine(run, 0.5) and run.summary()["case"]["name"] == "aclnnAffine-4"
    if find_spec("torch"):
        assert ([*said(run)], run.summary()["compared"]) == ([] if compared else ["unchecked"], compared)
    else:
        assert "pip install torch" in said(run)["unchecked"]


@pytest.mark.parametrize(
    "script",
    [
        "def calc(x, b, y, scale):\n    return [scale * x['value'] - b['value']]\n",
        "def calc(**given):\n    return [given['scale'] * given['x']['value'] - given['b']['value']]\n",
    ],
)
def test_an_msopst_case_calls_its_function(bringing, script):
    tensor = {"type": ["float"], "shape": [-1], "typical_shape": [8], "value_range": [[1, 2]]}
    x, bias, y = ({"name": name, **tensor} for name in ("x", "b", "y"))
    case = {"case_name": "one", "calc_expect_func_file": "./want.py:calc", "input_desc": [x, bias], "output_desc": [y]}
    listed = json.dumps([case | {"attr": [{"name": "scale", "type": "float", "value": 6.0}]}])
    run = npuviz.run(bringing({"tests/st/cases.json": listed, "tests/st/want.py": script}))
    assert (said(run), run.summary()["compared"]) == ({}, ["y"]) and is_affine(run, 6)


def test_an_outputs_axes_of_size_one_follow_the_inference_and_a_script_learns_the_chip(bringing):
    x, y = ({"type": "float", "shape": shape, "value_range": [1, 2]} for shape in ([8, 1], [8]))
    listed = json.dumps([{"calc_expect_func_file": "want.py:calc", "input_desc": [x, x], "output_desc": [y]}])
    script = (
        "from subprocess import check_output\n"
        "def calc(x, b):\n"
        "    assert check_output(['npu-smi', 'info', '-m'], text=True).splitlines()[1].split()[3] == 'Ascend'\n"
        "    return x['value'] - b['value']\n"
    )
    run = npuviz.run(bringing({"tests/st/cases.json": listed, "tests/st/want.py": script}))
    assert (said(run), run.summary()["compared"], run.outputs["y"].shape) == ({}, ["y"], (8, 1))


def test_with_no_case_the_inputs_are_enough(bringing):
    project = bringing({"tests/st/cases.json": "[{"})
    with pytest.raises(npuviz.LoadError, match=r"cases\.json is no list of cases"):
        npuviz.run(project)
    run = npuviz.run(project, args=["float32[5,8]"] * 2)
    assert run.outputs["y"].shape == (5, 8) and is_affine(run, 1) and run.summary()["case"] is None


def test_a_checkers_tolerances_go_by_type(tmp_path):
    script = "ATOL = 0.5\nif kind == 'float16':\n    rtol = 0.25\nelif kind == 'float32':\n    rtol = 0.125\n"
    (tmp_path / "compare_data.py").write_text(script)
    limits = checkers_limits(tmp_path)
    assert (limits["float16"], limits["float32"]) == (Limits(0.25, 0.5), Limits(0.125, 0.5))


def test_only_tiling_fields_that_are_used_and_left_at_zero_are_unset():
    code = """struct In { int a; int b; }; struct T { int given; int unused; int own = 4; float rows[2]; In in; };
    void f(T t) { t.given + t.own + t.rows[0] + t.in.a + t.in.b; }"""
    assert unset_fields("T", {"given": 1, "in": {"a": 1}}, code) == ["rows", "in.b"]


def test_a_macro_fills_the_generators_option_of_its_name(tmp_path):
    project = shutil.copytree(PROGRAMS / "twice_project", tmp_path / "twice")
    script = project / "scripts/gen_data.py"
    option = (
        "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('-rowCount', type=int, default=256)\n"
    )
    script.write_text(option + script.read_text().replace("256", "parser.parse_args().rowCount"))
    assert npuviz.run(project, defines={"ROW_COUNT": 64}).outputs["y"].shape == (64,)


def test_a_bare_kernel_tells_of_a_field_that_is_left_out(tmp_path):
    source = tmp_path / "fill.cpp"
    source.write_text(
        '#include "kernel_operator.h"\n'
        "struct FillTiling { int first; int second; };\n"
        "__global__ __aicore__ void fill(GM_ADDR y, FillTiling t) { *(__gm__ int*)y = t.first + t.second; }\n"
    )
    run = npuviz.run(source, args=["out int32[1]", {"first": 3}])
    assert run.outputs["y"].tolist() == [3] and "are zero: second." in said(run)["unchecked"]


def test_a_scripts_exception_of_several_lines_is_told_from_its_start(tmp_path):
    script = tmp_path / "gen_data.py"
    script.write_text("raise AttributeError('no astype\\n    try another')")
    with pytest.raises(npuviz.LoadError, match="AttributeError: no astype try another"):
        Generator(script, tmp_path).files(Job(script, tmp_path), (), lambda _: None, None)
