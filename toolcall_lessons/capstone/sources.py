"""Cutting one answer out of a notebook, with the imports and helpers that it needs."""

import ast
from dataclasses import dataclass

from nbformat import NotebookNode

from ..classroom.assignment import declared
from ..classroom.notebooks import CourseError, has_tag
from ..classroom.statements import Code, Statement


@dataclass(frozen=True)
class Snippet:
    statement: Statement
    source: str  # as it was written, comments and all


def cut_out(notebook: NotebookNode, name: str) -> list[Snippet]:
    """The last definition of `name`, and what that uses, in the notebook's order."""
    snippets, broken = [], None
    for cell in notebook.cells:
        if cell.cell_type != "code" or has_tag(cell, "mistake"):
            continue
        try:
            code = Code(cell.source)
        except SyntaxError as error:
            broken = (
                error if f"def {name}" in cell.source or f"class {name}" in cell.source else broken
            )
            continue
        snippets += [
            Snippet(each, _as_written(code.source, each.node))
            for each in code.statements
            if not declared(each)
        ]
    versions = [
        each for each in snippets if name in each.statement.binds and not each.statement.is_import
    ]
    written = [each for each in versions if "NotImplementedError" not in each.statement.uses]
    if not written:
        raise CourseError(
            f"it has a syntax error ({broken})" if broken else "it is not written yet"
        )
    chosen, needed = {id(written[-1])}, set(written[-1].statement.uses) - {name}
    while more := [
        each
        for each in snippets
        if id(each) not in chosen
        and _provides(each.statement) & needed
        and name not in each.statement.binds
    ]:
        chosen |= set(map(id, more))
        needed |= {used for each in more for used in each.statement.uses} - {name}
    return [_only_needed(each, needed) for each in snippets if id(each) in chosen]


def _provides(statement: Statement) -> set[str]:
    """The names that it binds, or fills in as `TYPES["x"] = str` does."""
    targets = [
        each.value
        for each in getattr(statement.node, "targets", ())
        if isinstance(each, ast.Subscript)
    ]
    return {*statement.binds, *(each.id for each in targets if isinstance(each, ast.Name))}


def _only_needed(snippet: Snippet, needed: set[str]) -> Snippet:
    if not isinstance(node := snippet.statement.node, ast.ImportFrom):
        return snippet
    names = [each for each in node.names if (each.asname or each.name) in needed]
    source = ast.unparse(ast.ImportFrom(node.module, names, node.level))
    return Snippet(Code(source).statements[0], source)


def _as_written(source: str, node: ast.stmt) -> str:
    if not hasattr(node, "body"):
        return ast.get_source_segment(source, node) or ast.unparse(node)
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    lines = source.split("\n")[first - 1 : node.end_lineno]
    return "\n".join(
        line for line in lines if line.strip() not in ("### BEGIN SOLUTION", "### END SOLUTION")
    )


def side_by_side(pieces: dict[str, list[Snippet]], reserved: set[str]) -> dict[str, str]:
    """Each piece's source, fit to share one namespace: a helper whose name is taken is renamed."""
    meanings = {name: "" for name in [*reserved, *pieces]}
    sources = {}
    for slot, snippets in pieces.items():
        mine: dict[str, str] = {}
        for each in snippets:
            for name in each.statement.binds - {slot}:
                origin = f"{getattr(each.statement.node, 'module', '')} {name}"
                mine[name] = origin if each.statement.is_import else slot
        clashes = {
            name for name, meaning in mine.items() if meanings.setdefault(name, meaning) != meaning
        }
        renamer = _Renamer({name: f"{name}_for_{slot}" for name in clashes})
        parts = [
            ast.unparse(renamer.visit(ast.parse(each.source)))
            if clashes & (each.statement.binds | each.statement.uses)
            else each.source
            for each in snippets
        ]
        gaps = [
            "\n" if each.statement.is_import and after.statement.is_import else "\n\n\n"
            for each, after in zip(snippets, snippets[1:], strict=False)
        ]
        sources[slot] = "".join(part + gap for part, gap in zip(parts, [*gaps, ""], strict=True))
    return sources


class _Renamer(ast.NodeTransformer):
    def __init__(self, names: dict[str, str]) -> None:
        self.names = names

    def visit_Module(self, node: ast.Module) -> ast.AST:
        for each in node.body:
            if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                each.name = self.names.get(each.name, each.name)
            for alias in getattr(each, "names", ()):
                alias.asname = self.names.get(alias.asname or alias.name, alias.asname)
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self.names.get(node.id, node.id), node.ctx)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """Inside a function, a parameter or an inner function of that name is something else."""
        node.args, node.decorator_list = (
            self.visit(node.args),
            list(map(self.visit, node.decorator_list)),
        )
        local = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        local |= {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
        inner = _Renamer({old: new for old, new in self.names.items() if old not in local})
        node.body = list(map(inner.visit, node.body))
        return node
