"""The direction of imports. Those inside functions and under TYPE_CHECKING count too."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = "ovos_skill_agent"
LAYERS = [
    {"places"},
    {"speech"},
    {"understanding"},
    {"agent"},
    {"loops", "documents"},
    {"settings"},
    {"brains", "toolboxes"},
    {"assemble"},
    {"plugins"},
    {"voice"},
    {"page"},
    {"cli", "skill"},
]
"""A folder, or a module at the root, may import only those of the lines above its own."""
HEIGHT = {part: height for height, parts in enumerate(LAYERS) for part in parts}


@cache
def trees(root=ROOT):
    """Each module of the package, parsed."""
    folders = [marker.parent for marker in root.glob("*/__init__.py")]
    found = {}
    for path in [*root.glob("*.py"), *(path for one in folders for path in one.rglob("*.py"))]:
        module = ".".join([PACKAGE, *path.relative_to(root).with_suffix("").parts])
        found[module.removesuffix(".__init__")] = ast.parse(path.read_text(encoding="utf-8"))
    return found


@cache
def imports(root=ROOT):
    """Each module of the package, with the dotted names that it imports."""
    found = {}
    for module, tree in trees(root).items():
        names = found[module] = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{module} has a relative import"
                names |= {f"{node.module}.{alias.name}" for alias in node.names}
    return found


def graph(root=ROOT):
    """Each module, with the modules of the package that it imports."""
    modules = imports(root)
    return {
        module: {
            name if name in modules else name.rpartition(".")[0]
            for name in names
            if name.startswith(f"{PACKAGE}.")
        }
        for module, names in modules.items()
    }


def circle(edges):
    try:
        TopologicalSorter(edges).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def part(module):
    return module.removeprefix(f"{PACKAGE}.").partition(".")[0]


def test_the_root_holds_only_what_joins_the_folders():
    modules = {path.stem for path in ROOT.glob("*.py")}
    assert modules == {"__init__", "assemble", "places", "setup", "skill"}
    assert {marker.parent.name for marker in ROOT.glob("*/__init__.py")} <= HEIGHT.keys()


def test_no_module_imports_from_the_root():
    """That would hide where the import leads."""
    assert set().union(*graph().values()) - (graph().keys() - {PACKAGE}) == set()


def test_imports_point_downward_so_no_folders_form_a_circle():
    upward = [
        f"{module} imports {other}"
        for module, others in graph().items()
        for other in others
        if part(other) != part(module) and HEIGHT[part(other)] >= HEIGHT[part(module)]
    ]
    assert upward == []


def test_no_modules_form_a_circle():
    assert circle(graph()) == []


def test_a_circle_is_found_through_a_function_and_type_checking(tmp_path):
    (tmp_path / "box").mkdir()
    (tmp_path / "box" / "__init__.py").write_text(f"def f():\n    from {PACKAGE}.box import a")
    (tmp_path / "box" / "a.py").write_text(f"if TYPE_CHECKING:\n    from {PACKAGE}.b import B")
    (tmp_path / "b.py").write_text(f"import {PACKAGE}.box")
    assert set(circle(graph(tmp_path))) == {f"{PACKAGE}.{name}" for name in ("box", "box.a", "b")}


@pytest.mark.parametrize("folder", ["speech", "understanding", "agent", "loops"])
def test_the_core_names_no_ovos_package(folder):
    names = {name for module, each in imports().items() if part(module) == folder for name in each}
    assert not [name for name in names if name.startswith("ovos") and not name.startswith(PACKAGE)]


def type_names(root=ROOT):
    """Of classes and aliases, with their modules. A leading underscore hides no clash."""
    homes = defaultdict(list)
    for module, tree in trees(root).items():
        names = [node.name for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
        for node in tree.body:
            if isinstance(node, ast.Assign | ast.AnnAssign):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                names += re.findall(r"^_?[A-Z]\w*[a-z]\w*$", ast.unparse(target))
        for name in names:
            homes[name.lstrip("_")].append(module.removeprefix(f"{PACKAGE}."))
    return homes


def test_no_two_types_share_a_name():
    assert {name: homes for name, homes in type_names().items() if len(homes) > 1} == {}


def test_an_alias_and_a_private_class_are_types_and_a_constant_is_none(tmp_path):
    (tmp_path / "a.py").write_text("Pair = tuple[int, int]\nLIMIT = 1")
    (tmp_path / "b.py").write_text("class _Pair: ...\nLIMIT = 2")
    assert {name: sorted(homes) for name, homes in type_names(tmp_path).items()} == {
        "Pair": ["a", "b"]
    }


def test_importing_the_core_loads_neither_ovos_nor_anything_heavy():
    program = (
        "import sys, ovos_skill_agent.assemble; print(*{m.split('.')[0] for m in sys.modules})"
    )
    loaded = set(subprocess.check_output([sys.executable, "-P", "-c", program], text=True).split())
    assert {name for name in loaded if name.startswith("ovos")} == {"ovos_skill_agent"}
    assert not loaded & {"pint", "sympy", "mcp", "xllamacpp", "huggingface_hub", "numpy", "bs4"}
