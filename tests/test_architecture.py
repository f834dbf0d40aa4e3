import ast
import re
import subprocess
import sys

import pytest
from conftest import ROOT

JUPYTER = re.compile("ipy|IPython|jupyter|nb")
MAY_IMPORT = {
    "parsing": {"messages"},
    "tools": {"messages"},
    "execution": {"messages", "tools"},
    "models": {"messages", "parsing", "tools"},
    "agents": {"messages", "parsing", "tools", "execution", "models"},
    "toolbox": {"messages", "tools", "execution", "models", "agents", "jsonfiles", "textfiles"},
    "mcp": {"messages", "tools", "models", "agents"},
    "evaluation": {"messages", "parsing", "tools", "models", "jsonfiles"},
    "classroom": {"models", "textfiles"},
}


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_point_one_way(part):
    for path in (ROOT / "toolcall_lessons" / part).rglob("*.py"):
        depth = len(path.relative_to(ROOT / "toolcall_lessons").parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == depth:
                names = [node.module] if node.module else [each.name for each in node.names]
                assert {name.partition(".")[0] for name in names} <= MAY_IMPORT[part], path
            elif isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
                top = getattr(node, "module", node.names[0].name).partition(".")[0]
                assert top != "toolcall_lessons", f"{path} must import relatively"
                assert part == "classroom" or not JUPYTER.match(top), path


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, toolcall_lessons; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {"IPython", "ipywidgets", "nbformat", "openai", "pydantic", "jsonschema"}
