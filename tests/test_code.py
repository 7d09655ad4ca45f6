"""The rules of docs/code.md."""

import ast
import graphlib
import inspect
import re

import attrs
from support import ROOT

import flagkit
from flagkit.declare import kinds
from flagkit.kinds import scalars

PACKAGE = ROOT / "flagkit"


def test_each_stage_imports_only_from_those_above_it():
    rows = re.findall(r"(?m)^\| ((?:`\w+(?:/|\.py)`,? )+)\|", (ROOT / "docs/code.md").read_text())
    order = [name for row in rows for name in re.findall(r"`(\w+)", row)]
    stages = {path.stem for path in PACKAGE.iterdir() if not path.name.startswith("__")}
    assert sorted(order) == sorted(stages - {"py"})

    wrong = []
    for path in PACKAGE.rglob("*.py"):
        stage = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())) if stage in order else ():
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom):
                names = [f"{node.module}.{alias.name}" for alias in node.names]
            for name in (name for name in names if name.startswith("flagkit.")):
                if name.split(".")[1] not in order[: order.index(stage) + 1]:
                    wrong.append(f"{path.relative_to(ROOT)} imports {name}")
    assert wrong == []


def test_each_public_name_has_a_docstring():
    public = [getattr(flagkit, name) for name in flagkit.__all__]
    for cls in filter(inspect.isclass, list(public)):
        members = (getattr(cls, name) for name in vars(cls) if not name.startswith("_"))
        public += [m for m in members if inspect.isroutine(m) or isinstance(m, property)]
    assert [thing for thing in public if not thing.__doc__] == []


def is_import(node):
    is_call = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "__import__"
    return is_call or isinstance(node, ast.Import | ast.ImportFrom)


def test_few_imports_are_inside_functions():
    inside = set()
    for path in PACKAGE.rglob("*.py"):
        for function in ast.walk(ast.parse(path.read_text())):
            if isinstance(function, ast.FunctionDef):
                imports = filter(is_import, ast.walk(function))
                inside |= {f"{path.relative_to(ROOT)}:{node.lineno}" for node in imports}
    assert len(inside) <= 60, sorted(inside)


def test_no_modules_import_each_other_in_a_circle():
    def name_of(path):
        return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")

    trees = {name_of(path): ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py")}
    needs = {module: set() for module in trees}
    for module, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    inner = f"{node.module}.{alias.name}"
                    needs[module].add(inner if inner in trees else node.module)
    graphlib.TopologicalSorter(needs).prepare()  # This raises CycleError, which names the circle.
    assert "flagkit.flagset" in needs["flagkit"]


def flags_for(cls):
    fields = {"x": attrs.field(type=cls, default=cls(2))}
    return flagkit.FlagSet(attrs.make_class("Args", fields), "app")


def test_a_new_type_is_one_row(monkeypatch):
    def row(cls):
        return scalars.Scalar("complex number", cls, cls, schema={"type": "string", "pattern": "j"})

    monkeypatch.setitem(kinds._TABLE, "builtins.complex", row)
    flags = flags_for(complex)
    assert flags.load(["--x=1+2j"]).dump("toml") == 'x = "(1+2j)"\n'
    assert all("complex number" in flags.docs(f) for f in ("markdown", "man", "toml", "yaml"))
    assert all('"pattern": "j"' in flags.docs(f) for f in ("schema", "snapshot"))
    spec = attrs.make_class("Spec", {"x": attrs.field(type=complex)})
    assert "pattern: j" in flagkit.Resource(spec, "example.com/v1", "A").docs("crd")
