"""Imports run one way, among the packages and within each, and play needs no heavy library."""

import ast
import re
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

from shkobba_agents.models.description import OWN_MODELS

ROOT = Path(__file__).parents[1]
LAYERS = {
    "shkobba_env": "shkobba_env",
    "agents": "shkobba_agents",
    "eval": "shkobba_eval",
    "train": "shkobba_train",
    "app": "shkobba_app",
}
"""By folder. Each may import those before it."""


def module_of(path):
    folder, *parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join([LAYERS[folder], *parts]).removesuffix(".__init__")


SOURCES = {module_of(path): path for folder in LAYERS for path in (ROOT / folder).rglob("*.py")}


def imports_of(module):
    """The import statements of a module, also those inside functions, as (node, module) pairs."""
    for node in ast.walk(ast.parse(SOURCES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((node, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from ((node, name if name in SOURCES else node.module) for name in names)


def named_in(text):
    """The modules that a source names in strings, as `module` or `module:name`, to import later."""
    strings = (node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant))
    return {re.sub(r":[\w.]+$", "", each) for each in strings if isinstance(each, str)} & {*SOURCES}


IMPORTS = {
    module: {name for _, name in imports_of(module)} | named_in(path.read_text("utf-8"))
    for module, path in SOURCES.items()
}
# `OWN_MODELS` only lists the names that need no trust.
IMPORTS["shkobba_agents.models.description"] -= {name.partition(":")[0] for name in OWN_MODELS}


def cycle_among(imports, parent):
    """Some rooms or files of a package that import each other in a circle, if there are any."""

    def child(module):
        return module.removeprefix(f"{parent}.").partition(".")[0]

    graph = {}
    for module, names in imports.items():
        if module.startswith(f"{parent}."):
            inside = {child(name) for name in names if name.startswith(f"{parent}.")}
            graph.setdefault(child(module), set()).update(inside - {child(module)})
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1]
    return None


def test_every_room_is_looked_at_and_a_circle_would_be_found():
    assert {"shkobba_agents.export.graph", "shkobba_agents.features.position"} < SOURCES.keys()
    imports = {"p.a.one": {"p.b.two"}, "p.b.three": {"p.a.four"}}
    assert cycle_among(imports, "p") == ["a", "b", "a"]
    assert named_in('resolve_name("shkobba_agents.bot:build")') == {"shkobba_agents.bot"}


@pytest.mark.parametrize("package", list(LAYERS.values())[:-1])
def test_no_package_imports_a_later_one(package):
    order = list(LAYERS.values())
    forbidden = {*order[order.index(package) + 1 :], *["torch"] * (package == "shkobba_env")}
    ours = {module: names for module, names in IMPORTS.items() if module.startswith(package)}
    wrong = {m: n for m, names in ours.items() for n in names if n.partition(".")[0] in forbidden}
    assert wrong == {}


def test_the_javascript_takes_its_constants_from_the_game_and_the_agents_only():
    texts = "".join(path.read_text("utf-8") for path in (ROOT / "js").rglob("*.mjs"))
    assert set(re.findall(r'"python:(\w+)', texts)) == {"shkobba_env", "shkobba_agents"}


def test_within_each_package_and_room_imports_run_one_way():
    packages = [module for module, path in SOURCES.items() if path.name == "__init__.py"]
    cycles = {package: cycle_among(IMPORTS, package) for package in packages}
    assert {package: cycle for package, cycle in cycles.items() if cycle} == {}


def test_the_features_and_the_baselines_share_no_judgement():
    def reached(modules):
        found = {name for module in modules for name in IMPORTS[module] if name in SOURCES}
        return modules if found <= modules else reached(modules | found)

    features = reached({module for module in SOURCES if ".features." in module})
    baselines = reached({module for module in SOURCES if ".baselines." in module})
    assert "shkobba_agents.card_values" in baselines - features
    assert not [module for module in baselines if ".features" in module]


def test_files_with_compiled_code_import_in_the_form_that_the_kernel_cache_follows():
    """That is `from package.module import name`. Any other form would leave stale machine code."""
    unwatched = [
        f"{module}:{node.lineno}"
        for module, path in SOURCES.items()
        if any(
            f"\n@{mark}\n" in path.read_text("utf-8") for mark in ("kernel", "compiled", "inlined")
        )
        for node, name in imports_of(module)
        if name.startswith("shkobba_")
        and (getattr(node, "module", None) != name or "." not in name)
    ]
    assert unwatched == []


@pytest.mark.slow
def test_an_environment_needs_no_agent_and_a_level_needs_no_torch(tmp_path):
    script = (
        "import sys, gymnasium\n"
        "env = gymnasium.make('shkobba_env:Shkobba-v0')\n"
        "env.reset()\n"
        "env.step(env.action_masks().argmax())\n"
        "print(*sys.modules)\n"
        "from shkobba_agents import load_agent\n"
        "load_agent('expert:worlds=2').choose(env.game.view(0))\n"
        "print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    before, after = (set(line.split()) for line in printed.splitlines())
    assert "shkobba_agents" in after - before
    assert not {"torch", "onnxruntime", "matplotlib"} & after
