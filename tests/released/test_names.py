"""Every name, parameter and flag of each release is still there."""

import importlib
import inspect
import json
import sys
from dataclasses import MISSING, fields, is_dataclass
from functools import reduce
from pathlib import Path
from types import SimpleNamespace

import pytest
from names import constants_in, flags_of

from support import RELEASES, ROOT, TEMPLATES, load_script

RELEASED = {
    version: json.loads(Path(__file__).with_name(f"version-{version}.json").read_text())
    for version in RELEASES
}
each_release = pytest.mark.parametrize("version", RELEASES)


def broken(released, module):
    """Return the names that a released call would no longer fit."""
    return [name for name, old in released.items() if not fits(module, name, old)]


def fits(module, name, old):
    try:
        found = reduce(getattr, name.removeprefix("async ").split("."), module)
    except AttributeError:
        return False
    is_async = inspect.iscoroutinefunction(found) or inspect.isasyncgenfunction(found)
    if is_dataclass(found):
        own = [field for field in fields(found) if field.name in found.__annotations__]
        new = [
            f.name + "=" * (f.default is not MISSING or callable(f.default_factory)) for f in own
        ]
    elif inspect.isclass(found) or not callable(found):  # the latter is a property
        return True
    else:
        parameters = inspect.signature(found).parameters.values()
        positional = (one for one in parameters if one.kind <= one.POSITIONAL_OR_KEYWORD)
        new = [one.name + "=" * (one.default is not one.empty) for one in positional]
    same = all(after in (before, f"{before}=") for before, after in zip(old, new, strict=False))
    only_grew = len(new) >= len(old) and all(one.endswith("=") for one in new[len(old) :])
    return same and only_grew and is_async == name.startswith("async ")


def test_the_comparison_sees_a_break():
    now = SimpleNamespace(more=lambda a, b: 0, renamed=lambda b: 0, fine=lambda a=0, b=0: 0)
    released = {name: ["a"] for name in ["gone", "more", "renamed", "fine", "async fine"]}
    assert broken(released, now) == ["gone", "more", "renamed", "async fine"]


@each_release
@pytest.mark.parametrize("template", TEMPLATES)
def test_a_scripts_functions_classes_constants_and_flags(version, template):
    path, released = ROOT / template / "crawl.py", RELEASED[version][template]
    script = load_script(template)
    assert broken(released["names"], script) == []
    assert [name for name in released.get("variables", []) if not hasattr(script, name)] == []
    assert set(released["constants"]) <= set(constants_in(path.read_text()))
    by_path = [f"{ROOT}/addons/{name}.py" for name in RELEASED[version]["addons"]]
    assert set(released["flags"]) <= set(flags_of(path, by_path))


@pytest.mark.parametrize(("version", "count"), [("1.0", 19), ("1.1", 24)])
def test_the_hooks_and_what_an_addon_can_use(version, count, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    load_script().parse_options(["http://a.test/", "--with=links"])
    released = RELEASED[version]
    assert sum(name.startswith("Addon.") for name in released["hooks"]) == count
    assert broken(released["hooks"], importlib.import_module("addons")) == []
    for part, methods in released.get("services", {}).items():
        assert broken(methods, importlib.import_module(f"addons._core.{part}")) == []


def test_the_helpers_give_what_they_gave():
    script = load_script()
    assert script.decode(bytearray(b"\xe9"), "text/html; charset=latin1") == ("é", "cp1252")
    assert script.charset("text/html; charset=KOI8-R") == "koi8-r"
    assert script.meta_charset("<meta charset=windows-1251>") == "cp1251"
    assert (script.web_codec("shift_jis"), script.charset(""), script.meta_charset("")) == (
        "cp932",
        "",
        "",
    )
    assert script.find_links("<base href=/b/><a href=c>", "http://a.test/") == ["http://a.test/b/c"]
    assert script.Page("http://a.test/") == script.Page("http://a.test/")
