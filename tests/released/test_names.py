"""Every name, parameter and flag of version 1.0 is still there."""

import json
from pathlib import Path

import pytest
from names import constants_in, flags_of, names_in

from support import ROOT, TEMPLATES, load_script

RELEASED = json.loads(Path(__file__).with_name("version-1.0.json").read_text())


def broken(released, now):
    """Return the names that a released call would no longer fit."""

    def fits(old, new):
        same = all(after in (before, f"{before}=") for before, after in zip(old, new, strict=False))
        return same and len(new) >= len(old) and all(n.endswith("=") for n in new[len(old) :])

    return [name for name, old in released.items() if name not in now or not fits(old, now[name])]


def test_the_comparison_sees_a_break():
    now = {"gone": None, "more": ["a", "b"], "renamed": ["b"], "fine": ["a=", "b="]}
    released = {name: ["a"] for name in now}
    del now["gone"]
    assert broken(released, now) == ["gone", "more", "renamed"]


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_scripts_functions_classes_constants_and_flags(template):
    script, released = ROOT / template / "crawl.py", RELEASED[template]
    assert broken(released["names"], names_in(script.read_text())) == []
    assert set(released["constants"]) <= set(constants_in(script.read_text()))
    by_path = [f"{ROOT}/addons/{name}.py" for name in RELEASED["addons"]]
    assert set(released["flags"]) <= set(flags_of(script, by_path))


def test_the_hooks():
    hooks = {name: old for name, old in RELEASED["hooks"].items() if name.startswith("Addon.")}
    assert len(hooks) == 19
    assert broken(hooks, names_in((ROOT / "addons/__init__.py").read_text())) == []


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
