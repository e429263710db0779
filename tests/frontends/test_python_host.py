"""Opening users' Python files, as they are."""

from textwrap import dedent

import numpy as np
import pytest

import npuviz
from simulator.frontends.entries import list_entries, obvious_entry
from simulator.frontends.job import EntryNeedsArguments

COPY = """
def copy(x, y, kernel_name="copy", padding=0):
    t = tik.Tik()
    x_gm, y_gm = (t.Tensor("float16", (x["shape"][0] + padding,), tik.scope_gm, name) for name in "xy")
    ub = t.Tensor("float16", (16,), tik.scope_ubuf, "ub")
    t.data_move(ub, x_gm, 0, 1, 1, 0, 0)
    t.data_move(y_gm, ub, 0, 1, 1, 0, 0)
    return t.BuildCCE(kernel_name, x_gm, y_gm)
"""
ARGS = ["float16[16]", "out float16[16]"]


@pytest.fixture
def write(tmp_path):
    def write(*parts, name="op.py"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(map(dedent, parts)), encoding="utf-8")
        return path

    return write


def test_the_vendors_modules_and_the_files_own_helpers(write):
    write("from .missing import other\nfrom .util.sizes import SIZE\nraise SystemExit", name="impl/__init__.py")
    write("SIZE = 16", name="impl/util/sizes.py")
    write("", name="impl/dynamic/beside.py").write_bytes("'常量'\nONE = 1\n".encode("gbk"))
    header = """
        import te.platform as tbe_platform
        from impl.never_called import helper
        from impl import SIZE
        from impl.util.platform_adapter import para_check, register_operator, tbe_context, tik
        from tbe.common.platform import set_current_compile_soc_info
        from te.utils.op_utils import *
        from .beside import ONE
        set_current_compile_soc_info("Ascend310P3")
        tbe_context.get_context().add_compile_info("vars", {})
        cores = tbe_platform.cce_conf.get_soc_spec(tbe_platform.CORE_NUM)
        print(SIZE + ONE, cores, tbe_platform.get_bit_len("int8"))
        print(tbe_platform.get_soc_spec("SOC_VERSION") in ("Ascend710",), tik.Dprofile().get_unified_buffer_size())
        print(*(tbe_platform.api_check_support(*each) for each in [("tik.vdiv", "float32"), ("tik.vsort32",)]))
        @register_operator("Copy")
        @para_check.check_op_params(REQUIRED_INPUT, para_check.REQUIRED_OUTPUT, KERNEL_NAME)"""
    summary = npuviz.run(write(header, COPY, name="impl/dynamic/op.py"), args=ARGS).summary()
    assert (summary["ok"], summary["chip"], summary["steps"]) == (True, "310P", 2)
    assert summary["prints"] == ["17 8 8", "True 262144", "True False"]


@pytest.mark.parametrize(
    "files", [{"impl.py": COPY}, {"impl/copy.py": COPY, "impl/__init__.py": "from .copy import copy"}]
)
def test_a_script_imports_its_operator_from_impl(write, files):
    for name, text in files.items():
        write("from te import tik\n", text, name=name)
    assert npuviz.run(write("from impl import copy\ncopy({'shape': [16]}, None)")).steps == 2


def test_a_script_runs_with_its_own_data_unless_it_is_given_other(write):
    main = """
        if __name__ == "__main__":
            [y] = copy({"shape": [16]}, None).tikdb.start_debug({"x": np.full(16, 3, "float16")}, interactive=False)
            print(y[0])
    """
    path = write("import numpy as np\nfrom te import tik", COPY, main)
    assert npuviz.run(path).summary()["prints"] == ["3.0"]
    assert npuviz.run(path, inputs={"x": "ones"}).summary()["prints"] == ["1.0"]


def test_a_script_gets_its_command_line(write):
    path = write("import sys\nfrom te import tik", COPY, "print(sys.argv[1:])\ncopy({'shape': [16]}, None)")
    assert npuviz.run(path, args=["--mode", "fast"]).summary()["prints"] == ["['--mode', 'fast']"]


def test_data_may_have_the_size_of_the_argument_where_the_kernel_pads(write):
    x = np.arange(16, dtype=np.float16)
    run = npuviz.run(write("from te import tik", COPY), args=ARGS, kwargs={"padding": 16}, inputs=[x], expected=[x])
    assert run.ok and np.array_equal(run.outputs["y"], x)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tik.Tik().load_image()", "does not support the TIK call load_image"),
        ("tik.Dprofiel()", "te.tik.Dprofiel; did you mean 'Dprofile'"),
        ("tik.Tik().vec_abs(128)", "vec_abs\\(\\) missing 5 required"),
        ("tik.Dprofile('v300', 'future')", "no model of the chip 'future'"),
        ("import te; te.platform.set_current_compile_soc_info('Ascend910_9589')", "chip 'Ascend910_9589'"),
        ("import te; te.utils.para_check.check_dtype('int8', ['float16'])", "takes \\['float16'\\]"),
        ("import te; te.utils.error_manager.error_manager_vector.raise_err_specific_reson('op', 'too big')", "too big"),
        ("import no_such_module", "ModuleNotFoundError"),
    ],
)
def test_what_cannot_start_names_the_line(write, line, words):
    path = write(f"from te import tik\n{line}\n")
    with pytest.raises(npuviz.LoadError, match=words) as caught:
        npuviz.run(path)
    assert (caught.value.file, caught.value.line) == (str(path), 2)


def test_an_entry_that_cannot_be_called(write):
    path = write("from te import tik", COPY)
    with pytest.raises(EntryNeedsArguments, match=r"copy\(x, y, kernel_name, padding\): missing"):
        npuviz.run(path)
    with pytest.raises(npuviz.LoadError, match="did you mean 'copy'"):
        npuviz.run(path, entry="coppy")


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (COPY + "def size(shape): pass", "copy"),
        (COPY + "def outer(x): copy(x, x)", "outer"),
        (COPY + "def main(): copy(1, 2)", "copy"),
        (COPY + "def op(x): copy(x, x)\ndef op_select_format(x, kernel_name): pass", "op"),
        ("class Op:\n def run(self): self.t.BuildCCE()\ndef add(x): Op().run()", "add"),
        (COPY + COPY.replace("def copy", "def other"), None),
        ("def size(shape): pass", None),
    ],
)
def test_the_obvious_entry(write, source, name):
    entry = obvious_entry(list_entries(write(source)))
    assert (entry and entry.name) == name


def test_an_entrys_parameters(write):
    [entry] = list_entries(write("def add(first, rows, out: dict, scale=1.5, *, kernel_name='a'): first.get('shape')"))
    described = [(each.name, each.default, each.is_tensor) for each in entry.parameters]
    assert described[:3] == [("first", None, True), ("rows", None, False), ("out", None, True)]
    assert described[3:] == [("scale", "1.5", False), ("kernel_name", "'a'", False)]


def test_a_script_replaces_only_files_that_it_made_here(write, tmp_path):
    captured = write("from the chip", name="x.bin")
    saving = """
        import numpy as np
        np.ones(4, "f").tofile("x.bin")
        np.save("y.npy", np.random.rand(4))
        print(np.fromfile("x.bin", "f").sum())
        copy({"shape": [16]}, None)
    """
    source = write("from tbe import tik", COPY, saving)
    for seed in (1, 2):
        run = npuviz.run(source, seed=seed)
        assert run.summary()["prints"] == ["4.0"]
        assert captured.read_text() == "from the chip"
        np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), np.random.RandomState(seed).rand(4))
    np.testing.assert_array_equal(np.fromfile(tmp_path / "npuviz-output/x.bin", "f"), [1] * 4)
    assert [each.kind for each in run.findings if "x.bin" in each.message] == ["files"]
    assert not list(tmp_path.glob("*kept*"))
