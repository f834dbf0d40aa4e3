import ast
import subprocess
import sys

import pytest
from conftest import ROOT

MAY_IMPORT = {
    "parsing": {"messages"},
    "tools": {"messages"},
    "execution": {"messages", "tools"},
    "models": {"messages", "parsing", "tools"},
    "agents": {"messages", "parsing", "tools", "execution", "models"},
}


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_point_one_way(part):
    for path in (ROOT / "toolcall_lessons" / part).rglob("*.py"):
        depth = len(path.relative_to(ROOT / "toolcall_lessons").parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == depth:
                assert node.module.partition(".")[0] in MAY_IMPORT[part], path


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, toolcall_lessons; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"IPython", "ipywidgets", "nbformat", "openai", "pydantic", "jsonschema"}
