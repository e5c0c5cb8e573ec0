"""What keeps the repository whole: shared sections, requirements and the manual."""

import ast
import pkgutil
import re
import runpy
import shutil
import subprocess
import sys
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement

from support import ROOT, TEMPLATES, on

ADDONS = [found.name for found in pkgutil.iter_modules([f"{ROOT}/addons"]) if found.name[0] != "_"]
MANUAL = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").rglob("*.md"))


def requirements(folder):
    lines = (ROOT / folder / "requirements.txt").read_text().splitlines()
    return [line for line in lines if not line.startswith("#")]


def sync(root, *flags):
    return subprocess.run([sys.executable, root / "scripts/sync", *flags]).returncode


def test_the_shared_sections_are_equal():
    assert sync(ROOT, "--check") == 0, "run scripts/sync"


def test_sync_finds_and_mends_a_difference(tmp_path):
    for folder in [*TEMPLATES, "scripts", "addons"]:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    source = tmp_path / "threadpool/crawl.py"
    source.write_text(source.read_text().replace("class Page:", "class Page:  # edited"))
    assert [sync(tmp_path, "--check"), sync(tmp_path), sync(tmp_path, "--check")] == [1, 0, 0]
    assert all("# edited" in (tmp_path / name / "crawl.py").read_text() for name in TEMPLATES)


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_folder_is_a_script_and_its_requirements(template):
    files = {path.name for path in (ROOT / template).iterdir()} - {"__pycache__"}
    assert files == {"crawl.py", "requirements.txt"}  # an __init__.py would hide asyncio itself
    source = (ROOT / template / "crawl.py").read_text()
    header = re.search(r"# /// script\n.*dependencies = (.*?)# ///", source, re.S)[1]
    assert ast.literal_eval(header.replace("#", "")) == requirements(template)

    imported = set(re.findall(r"^ *(?:from|import) (\w+)[\w.]*(?:$| import )", source, re.M))
    named = {Requirement(line).name.replace("-", "_") for line in requirements(template)}
    assert imported - sys.stdlib_module_names <= named | {"bs4", "urllib3"}  # Selenium's own


@pytest.mark.parametrize("folder", [*TEMPLATES, "addons"])
def test_the_package_requires_what_the_folders_do(folder):
    def bound(line):
        return Requirement(line).name.lower(), str(Requirement(line).specifier)

    assert set(map(bound, requirements(folder))) <= set(map(bound, requires("crawler-templates")))


@pytest.mark.parametrize("addon", ADDONS)
def test_each_addon_introduces_itself_and_is_in_the_manual(addon):
    [source] = [*ROOT.glob(f"addons/{addon}.py"), *ROOT.glob(f"addons/{addon}/__init__.py")]
    docstring = ast.get_docstring(ast.parse(source.read_text()))
    assert re.search(rf"python crawl.py .*--with \S*{addon}", docstring)
    assert f"| [`{addon}`](" in (ROOT / "docs/addons/index.md").read_text()
    assert addon not in sys.stdlib_module_names


@on("threadpool", "selenium-threaded")  # the other two have no further flags
def test_each_flag_is_in_the_manual(crawl):
    usage = crawl(None, f"--with={','.join(ADDONS)}", "--help").out.partition("\n\n")[0]
    flags = re.findall(r"\[(--[\w-]+)", usage)
    assert len(flags) > 30
    assert [flag for flag in flags if not re.search(f"`{flag}[` =]", MANUAL)] == []


def test_a_flag_names_the_addon_that_it_needs(crawl):
    def flags_with(*addon):
        return set(re.findall(r"\[(--[\w-]+)", crawl(None, *addon, "--help").out))

    bare = flags_with()
    own = {addon: flags_with(f"--with={addon}") - bare for addon in ADDONS}
    listed = runpy.run_path(ROOT / "addons/_core/flag_owners.py")["FLAGS"]
    assert {addon: set(listed.get(addon, "").split()) for addon in ADDONS} == own
    for flags in (["--state", "x.db"], ["--with=export", "--state=x.db"]):
        assert "--state needs --with resume" in crawl("http://127.0.0.1:1", *flags, code=2).err


def test_each_hook_is_in_the_manual():
    addon = (ROOT / "addons/__init__.py").read_text().partition("@dataclass")[0]
    hooks = re.findall(r"(?<!@property)\n    def (\w+)", addon)
    page = (ROOT / "docs/addons/hooks.md").read_text()
    assert hooks and [hook for hook in hooks if f"| `{hook}(" not in page] == []
