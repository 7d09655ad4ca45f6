"""Finds a target's source file, without running any of the program."""

from __future__ import annotations

import ast
import importlib
import importlib.machinery
import importlib.util
import os
import sys
import warnings
from pathlib import Path
from types import ModuleType

import attrs

_INSTALLED = ("site-packages", "dist-packages")


@attrs.frozen
class Module:
    """The module of a target.

    Attributes:
        name: Its name in `sys.modules`.
        file: Its source, if it has one.
        root: The folder that its package, or else the module itself, lies in.
        is_script: It is a file that belongs to no package, and any name may be that file's.
    """

    name: str
    file: Path | None
    root: str
    is_script: bool = False

    @property
    def package(self) -> str:
        return self.name.partition(".")[0]

    @property
    def program_name(self) -> str:
        name = self.file.stem if self.is_script and self.file else self.package
        return name.strip("_").replace("_", "-")

    def own_folders(self) -> list[str]:
        if os.path.basename(self.root) in _INSTALLED:
            return []
        return [self.root, str(self.file.parent)] if self.file else [self.root]

    def load(self) -> ModuleType:
        sys.path.insert(0, os.getcwd())
        if self.own_folders():
            sys.path.insert(0, self.root)
        if self.file:
            sys.path.append(str(self.file.parent))  # A file that is run can import its neighbours.
        if not self.is_script:
            return importlib.import_module(self.name)
        spec = importlib.util.spec_from_file_location(self.name, self.file)
        assert spec and spec.loader
        module = sys.modules[self.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def declares_flags(self, name: str) -> bool:
        """Say whether its source has the line `name = FlagSet(...)`, or `Resource(...)`."""
        if self.file is None:
            return False
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(self.file.read_bytes())
        except (OSError, SyntaxError, ValueError):
            return False
        for node in tree.body:
            if isinstance(node, (ast.Assign, ast.AnnAssign)) and isinstance(node.value, ast.Call):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                maker = ast.unparse(node.value.func).removeprefix("flagkit.")
                if ast.unparse(target) == name and maker in ("FlagSet", "Resource"):
                    return True
        return False


def split_target(target: str) -> tuple[str, str]:
    """Return the module or the file, and the name in it. The name is empty if there is none."""
    where, _, name = target.rpartition(":")
    if where and _is_dotted_name(name) and not target.endswith(".py"):
        return where, name
    return target, ""


def locate(where: str) -> Module | None:
    """Find `package.module` or `file.py`."""
    if where.endswith(".py"):
        return _module_of_file(Path(os.path.abspath(where)))
    if not _is_dotted_name(where):
        return None
    package, *inner = where.split(".")
    try:
        # To ask for a dotted name would import its package.
        spec = importlib.machinery.PathFinder.find_spec(package, [os.getcwd()])
        if spec is None or spec.origin is None:  # A plain folder does not hide a real package.
            spec = importlib.util.find_spec(package) or spec
    except ValueError:
        return None
    if spec is None:
        return None
    if spec.submodule_search_locations is None:
        if inner or not spec.origin:
            return None
        return Module(where, Path(spec.origin), os.path.dirname(spec.origin))
    for folder in spec.submodule_search_locations:
        path = Path(folder, *inner)
        for file in (path / "__init__.py", path.with_name(f"{path.name}.py")):
            if file.is_file():
                return Module(where, file, os.path.dirname(folder))
    return None


def _module_of_file(file: Path) -> Module:
    """A file in a package is imported as part of it, so that its relative imports work."""
    parts = [] if file.stem == "__init__" else [file.stem]
    root = file.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        parts.insert(0, root.name)
        root = root.parent
    if root == file.parent or not file.stem.isidentifier():
        return Module("_flagkit_target", file, str(file.parent), is_script=True)
    return Module(".".join(parts), file, str(root))


def _is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))
