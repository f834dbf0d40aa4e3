"""Finding a Python object that a user names."""

import contextlib
import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

from ..jsonfiles import ConfigError


def load_object(module: str, name: str, folder: Path) -> Any:
    """`name` from a module or a .py file. One in `folder` comes before an installed one."""
    folder = folder.resolve()
    path = folder / (module if module.endswith(".py") else module.replace(".", "/") + ".py")
    sys.path.insert(0, str(folder))
    try:
        with contextlib.redirect_stdout(sys.stderr):  # stdout may be a protocol, or JSON
            loaded = _load_file(path) if path.is_file() else importlib.import_module(module)
    except (Exception, SystemExit) as error:
        raise ConfigError(f"cannot import {module} ({type(error).__name__}: {error}).") from error
    finally:
        sys.path.remove(str(folder))
        if str(folder) not in sys.path and path.is_file():
            sys.path.append(str(folder))  # for what its functions import later
    if not hasattr(loaded, name):
        raise ConfigError(f"{module} has no {name!r}.")
    return getattr(loaded, name)


def _load_file(path: Path) -> Any:
    """Two folders may each have a tools.py, so a file is known by its whole path."""
    parts = [path.stem]
    while (path.parents[len(parts) - 1] / "__init__.py").exists():
        parts.insert(0, path.parents[len(parts) - 1].name)
    if len(parts) > 1 and str(path.parents[len(parts) - 1]) in sys.path:
        return importlib.import_module(".".join(parts))  # its relative imports need its package
    key = f"{path.stem}@{str(path.parent).replace('.', '_')}"
    if key not in sys.modules:
        spec: Any = importlib.util.spec_from_file_location(key, path)
        sys.modules[key] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[key])
        except BaseException:
            del sys.modules[key]
            raise
    return sys.modules[key]
