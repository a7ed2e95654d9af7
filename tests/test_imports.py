"""Imports run one way: benchmarks use agents, agents use problems, and problems use what they share."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csgraph

ROOT = Path(__file__).parents[1]
PACKAGES = ["design_envs", "agents/design_agents", "benchmarks/design_benchmarks"]
PROBLEMS = {"condo", "fbs", "shading", "parametric"}
# The building is also offered as a parametric problem. No other problem knows of another.
BRIDGES = {("design_envs.parametric.built_in.building", "shading")}


def imported(source, package):
    """Every module that a source imports, inside functions and for type checkers too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{parent}.{alias.name}" for alias in node.names)


def may_import(module, other):
    (top, folder, *_), (other_top, other_folder, *_) = f"{module}.".split("."), f"{other}.".split(".")
    order = [Path(package).name for package in PACKAGES]
    if other_top not in order:
        return True
    if top == other_top == "design_envs" and other_folder in PROBLEMS:
        return folder == other_folder or (module, other_folder) in BRIDGES
    return order.index(other_top) <= order.index(top)


def imports_by_module(*folders):
    found = {}
    for folder in folders:
        for file in sorted(folder.rglob("*.py")):
            *package, name = file.relative_to(folder.parent).with_suffix("").parts
            module = ".".join([*package, name]).removesuffix(".__init__")
            found[module] = list(imported(file.read_bytes(), ".".join(package)))
    assert found
    return found


def wrong_imports(folder):
    """Each (module, what it must not import) in a package."""
    pairs = ((module, other) for module, others in imports_by_module(folder).items() for other in others)
    return [pair for pair in pairs if not may_import(*pair)]


def circles(*folders):
    """Each group of modules that import each other, however indirectly."""
    imports = imports_by_module(*folders)
    names = list(imports)
    links = np.zeros((len(names), len(names)), bool)
    for place, others in enumerate(imports.values()):
        for other in others:
            if (module := other if other in imports else other.rpartition(".")[0]) in imports:
                links[place, names.index(module)] = True
    labels = csgraph.connected_components(links, connection="strong")[1]
    return [np.array(names)[labels == label].tolist() for label in np.flatnonzero(np.bincount(labels) > 1)]


def test_no_modules_import_each_other():
    assert circles(*(ROOT / package for package in PACKAGES)) == []


def test_a_circle_is_caught_inside_a_function_too(tmp_path):
    (package := tmp_path / "own").mkdir()
    sources = {
        "a": "from own import b",
        "b": "from .c import x",
        "c": "def late():\n    import own.a",
        "d": "import own.a",
    }
    for name, source in sources.items():
        (package / f"{name}.py").write_text(source, encoding="utf-8")
    assert circles(package) == [["own.a", "own.b", "own.c"]]


def test_one_folder_holds_all_use_of_numbas_internals():
    imports = imports_by_module(*(ROOT / package for package in PACKAGES))
    inner = ("numba.core", "numba.cpython", "numba.np")
    users = {module for module, others in imports.items() if any(other.startswith(inner) for other in others)}
    assert users and all(module.startswith("design_envs.core._jit") for module in users)


@pytest.mark.parametrize("package", PACKAGES)
def test_imports_run_one_way(package):
    assert wrong_imports(ROOT / package) == []


@pytest.mark.parametrize(
    ("file", "source", "allowed"),
    [
        ("design_envs/condo/views.py", "import os, design_agents", False),
        ("design_envs/sb3.py", "def late():\n    from design_benchmarks.page import figure", False),
        ("design_agents/deep.py", "if TYPE_CHECKING:\n    import design_benchmarks.cli", False),
        ("design_envs/core/env.py", "from design_envs.condo.catalogue import Catalogue", False),
        ("design_envs/light/sun.py", "from design_envs import shading", False),
        ("design_envs/tables/__init__.py", "from ..fbs import logs", False),
        ("design_envs/parametric/room/briefs.py", "from design_envs.shading.briefs import utility", False),
        ("design_envs/parametric/built_in/building.py", "import design_envs.condo", False),
        ("design_envs/parametric/built_in/building.py", "import design_envs.shading", True),
        ("design_envs/condo/tasks/condo.py", "from ..catalogue import Catalogue", True),
        ("design_envs/condo/views.py", '"""Never import design_agents."""', True),
        ("design_benchmarks/cli.py", "import design_agents, design_envs.fbs", True),
    ],
)
def test_a_wrong_import_is_caught(tmp_path, file, source, allowed):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(source, encoding="utf-8")
    assert (wrong_imports(tmp_path / Path(file).parts[0]) == []) == allowed
