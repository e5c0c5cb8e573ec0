"""Ties the package to its script, which then works as if the two were one file.

The script gets the package's names, so that there is a `crawl.resolve`. An assignment to such a
name reaches the package, and so does a function that the script defines in its place.
"""

import gc
import sys
from collections.abc import Callable
from importlib import import_module
from inspect import isfunction, signature
from types import ModuleType
from typing import Any

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding

from .script import script

PREFIX = f"{__package__}."
modules: list[dict[str, Any]] = []  # the globals of each of the package's modules
names: dict[str, Any] = {}  # all that is in them


class ScriptModule(ModuleType):
    def __setattr__(self, name: str, value: Any) -> None:
        if name in names and getattr(self, name, None) is names[name]:
            replace_in_package(name, value)
        super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return import_module, (self.__name__,)  # as cloudpickle sends a plain module


def bind(namespace: dict[str, Any]) -> Callable[[str], Any]:
    """Take a script's globals. Return its __getattr__, by which type checkers allow these names."""
    script.__dict__, script.module = namespace, module_of(namespace)
    modules.extend(vars(sys.modules[name]) for name in [*sys.modules] if name.startswith(PREFIX))
    names.update(item for part in modules for item in part.items() if is_lent(*item))
    for name, value in names.items():
        if (own := namespace.setdefault(name, value)) is value:
            continue
        if is_remake(own, value):
            replace_in_package(name, own)
        elif name.isupper() or getattr(value, "__module__", "").startswith(PREFIX):
            keep_apart(name)
    namespace["CrawlState"].lines = property(lines_of, collect_lines)
    return missing


def module_of(namespace: dict[str, Any]) -> Any:
    """Return the module that has these globals. Under a profiler there is none."""
    module = sys.modules.get(namespace["__name__"])
    if not (module and vars(module) is namespace):
        module = next((m for m in gc.get_referrers(namespace) if isinstance(m, ModuleType)), None)
    if module:
        module.__class__ = ScriptModule
    return module or script


def is_lent(name: str, value: Any) -> bool:
    """What the package imports is lent too: a scrape() may count on `re` or `os` being there."""
    is_submodule = isinstance(value, ModuleType) and value.__name__.startswith(PREFIX)
    return not (name.startswith("_") or is_submodule or name in ("script", "modules", "names"))


def is_remake(own: Any, original: Any) -> bool:
    """Return whether the script has a subclass of ours, or a function with the same parameters."""
    if isinstance(own, type) and isinstance(original, type):
        return issubclass(own, original)
    if not (isfunction(own) and callable(original) and own.__module__ == script.module.__name__):
        return False
    return list(signature(own).parameters) == list(signature(original).parameters)


def replace_in_package(name: str, value: Any) -> None:
    for part in modules:
        if name in part and part[name] is names[name]:
            part[name] = value
    names[name] = value


def keep_apart(name: str) -> None:
    """The script has another use for a name, such as `escape`. Add-ons still get ours."""
    setattr(ScriptModule, name, property(lambda _: names[name], lambda _, value: None))


def missing(name: str) -> Any:
    if name in ("BeautifulSoup", "SoupStrainer", "Tag"):  # the package imports them late
        return getattr(import_module("bs4"), name)
    raise AttributeError(f"module {script.module.__name__!r} has no attribute {name!r}")


# ---- What earlier versions offered, and the script no longer uses ----


def lines_of(state: Any) -> Any:
    """`state.lines` is the pages for a Python program to take, or None if they are printed."""
    return state.to_yield if state.from_python else None


def collect_lines(state: Any, pages: Any) -> None:
    state.from_python, state.to_yield = pages is not None, pages


def charset(text: str) -> str:
    """Return the codec that a Content-Type names, or ""."""
    return http_content_type_encoding(text) or ""


def meta_charset(html: str) -> str:
    """Return the codec that a page declares for itself, or ""."""
    return html_body_declared_encoding(html) or ""
