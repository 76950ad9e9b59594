"""The code as it was deployed. ministack would let a function import the emulator's packages."""

import io
import subprocess
import zipfile
from pathlib import Path

import httpx2

from tests.support import ministack

PYTHON = ministack.TOOLS / "bin/python3.14"
UNZIPPED_LIMIT = 250 * 1000**2

# Every module, since a handler imports some only when it comes to need them.
IMPORT_ALL = """
import importlib, pkgutil, sys
sys.path[:0] = sys.argv[1:3]
for handler in sys.argv[3:]:
    module, _, name = handler.rpartition(".")
    assert callable(getattr(importlib.import_module(module), name))
import towline, towline_functions
for package in (towline, towline_functions):
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(found.name)
from towline.extensions.registry import installed, load
assert [load(name).title for name in installed()] == ["Buildkite", "Discord", "Jira", "Linear"]
"""


def unpack(url, folder):
    zipfile.ZipFile(io.BytesIO(httpx2.get(url).raise_for_status().content)).extractall(folder)
    return folder


def test_each_handler_runs_on_the_built_code_alone_which_holds_nothing_of_the_runners(
    stack, tmp_path
):
    service = stack.client("lambda")
    functions = service.list_functions()["Functions"]
    assert len(functions) == 8
    assert len({function["CodeSha256"] for function in functions}) == 1
    api = service.get_function(FunctionName=stack.resources["ApiFunction"])
    (shared,) = api["Configuration"]["Layers"]
    task = unpack(api["Code"]["Location"], tmp_path / "task")
    address = service.get_layer_version_by_arn(Arn=shared["Arn"])["Content"]["Location"]
    layer = unpack(address, tmp_path / "opt") / "python"

    handlers = [function["Handler"] for function in functions]
    alone = [PYTHON, "-I", "-S", "-B", "-c", IMPORT_ALL, task, layer, *handlers]
    subprocess.run(alone, env={}, check=True)

    packages = {path.name for path in layer.iterdir() if path.suffix != ".dist-info"}
    assert {name for name in packages if name.startswith("towline")} == {"towline"}
    assert packages & {"click", "psutil", "tomlkit", "uvicorn", "uvloop", "websockets"} == set()
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < UNZIPPED_LIMIT
    for source in (path for path in files if path.suffix == ".py"):
        bytecode = source.parent / f"__pycache__/{source.stem}.cpython-314.pyc"
        assert bytecode.read_bytes()[4] == 1, "it is to be used whatever the source's time"


def test_the_layer_is_built_for_arm64_unless_an_emulator_asks_otherwise(tmp_path):
    ministack.require_tools()
    environment = ministack.environment("", tmp_path)
    del environment["TOWLINE_LAYER_MACHINE"]
    build = [PYTHON, "layers/build.py", "shared", tmp_path / "layer"]
    subprocess.run(build, env=environment, cwd=Path(__file__).parents[2], check=True)
    machines = {library.read_bytes()[18] for library in (tmp_path / "layer").rglob("*.so")}
    assert machines == {0xB7}  # AArch64, in an ELF header
