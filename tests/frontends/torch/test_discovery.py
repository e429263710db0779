"""Finding a library's sources, which needs no torch."""

import subprocess
import sys

import pytest

from simulator.chip_files import load_chip
from simulator.frontends.bindings import bisheng
from simulator.frontends.bindings.cmake_conditions import holds
from simulator.frontends.bindings.discovery import find_package, find_recipe
from simulator.frontends.job import Job

FILES = {
    "CMakeLists.txt": """
        project(top)
        option(EXTRA "" OFF)
        set(MODE "FAST" CACHE STRING "")
        include(cmake/names.cmake)
        add_subdirectory(csrc)
    """,
    "cmake/names.cmake": "set(BASE ${PROJECT_SOURCE_DIR}/csrc)",
    "csrc/CMakeLists.txt": """
        file(GLOB KERNELS ${BASE}/k_*.cpp)
        if(NOT (EXTRA OR SOC_VERSION MATCHES "ascend950"))
            list(REMOVE_ITEM KERNELS ${BASE}/k_extra.cpp)
        endif()
        ascendc_library(kernels STATIC ${KERNELS})
        if(MODE STREQUAL "FAST")
            ascendc_compile_definitions(kernels PRIVATE -DFAST=2)
        else()
            ascendc_compile_definitions(kernels PRIVATE -DSLOW)
        endif()
        add_library(binding SHARED)
        foreach(name host)
            target_sources(binding PRIVATE ${name}.cpp)
        endforeach()
        set_target_properties(binding PROPERTIES OUTPUT_NAME ops)
        target_include_directories(binding PRIVATE ${BASE}/include ${TORCH_DIR}/usr)
        target_link_libraries(binding PRIVATE kernels torch_npu)
    """,
    **dict.fromkeys(("csrc/k_add.cpp", "csrc/k_extra.cpp", "csrc/host.cpp", "csrc/include/a.h"), ""),
    **dict.fromkeys(("python/ops/__init__.py", "python/ops/inner/__init__.py", "tests/test_ops.py"), ""),
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root / "tests/test_ops.py"


def sources(test, name, is_module=False, **keywords):
    recipe = find_recipe(name, test, Job(test, test.parent, **keywords), load_chip("910B1"), is_module=is_module)
    return recipe and {source.path.name: source for source in recipe.sources}


def test_a_library_has_the_sources_of_the_default_configuration(tmp_path):
    test = write(tmp_path, FILES)
    found = sources(test, "ops")
    assert {name: each.is_kernel for name, each in found.items()} == {"host.cpp": False, "k_add.cpp": True}
    assert found["k_add.cpp"].defines == (("FAST", "2"),)
    assert (found["host.cpp"].include_dirs, found["host.cpp"].defines) == ((tmp_path / "csrc/include",), ())
    assert sources(test, "ops", defines={"EXTRA": "ON", "MODE": "SLOW"})["k_extra.cpp"].defines == (("SLOW", 1),)
    assert sources(test, "scipy", is_module=True) is None
    assert (find_package("ops", test), find_package("inner", test)) == (tmp_path / "python", None)


def test_an_extension_of_a_setup_script_has_all_of_the_projects_sources(tmp_path):
    files = {
        "setup.py": "setup(ext_modules=[NpuExtension('ops._C', sources)])",
        "csrc/bind.cpp": "PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {}",
        "csrc/kernels/add.asc": "",
        "csrc/demo.cpp": "int main() {}",
    }
    test = write(tmp_path, files)
    assert list(sources(test, "_C", is_module=True)) == ["bind.cpp", "add.asc"]
    assert sources(test, "triton", is_module=True) is None


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("ON AND NOT UNSET", True),
        ("OFFISH", False),
        ("ON OR ON AND OFF", False),
        ("NOT ( DEFINED UNSET OR VERSION VERSION_LESS 2.9 )", True),
        ("VERSION MATCHES [", False),
    ],
)
def test_conditions_are_decided_as_cmake_does(condition, expected):
    assert holds(condition.split(), {"OFFISH": "x-NOTFOUND", "VERSION": "2.10"}) is expected


def test_the_compilers_notes_survive_linking_and_refuse_other_chips(tmp_path):
    def compile_with(words):
        return subprocess.run([sys.executable, bisheng.__file__, *words.split()], cwd=tmp_path, capture_output=True)

    (tmp_path / "k.cpp").touch()
    compile_with("--cce-aicore-arch=dav-c220-vec -mllvm -x -DN=4 -I inc -c k.cpp -o k.o")
    compile_with("-shared k.o -o k.so")
    assert bisheng.read_note(tmp_path / "k.so") == [
        {"path": f"{tmp_path}/k.cpp", "include_dirs": [f"{tmp_path}/inc"], "defines": ["N=4"], "task_type": "AIV_ONLY"}
    ]
    assert b"dav-3510" in compile_with("--npu-arch=dav-3510 -shared k.cpp -o other.so").stderr
    assert not (tmp_path / "other.so").exists()
