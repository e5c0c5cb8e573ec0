"""Lists what a release offers. `python names.py CHECKOUT` wrote each version-*.json."""

import ast
import json
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

TEMPLATES = ["threadpool", "asyncio", "selenium", "selenium-threaded"]


def names_in(source):
    """Return each function's and method's parameters, with a `=` after those with a default."""
    found = {}

    def add(node, prefix=""):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            names = [argument.arg for argument in node.args.posonlyargs + node.args.args]
            required = len(names) - len(node.args.defaults)
            kind = "async " * isinstance(node, ast.AsyncFunctionDef)
            found[kind + prefix + node.name] = names[:required] + [
                f"{n}=" for n in names[required:]
            ]
        elif isinstance(node, ast.ClassDef):
            fields = [part for part in node.body if isinstance(part, ast.AnnAssign)]
            found[node.name] = [part.target.id + "=" * bool(part.value) for part in fields]
            for part in node.body:
                add(part, f"{node.name}.")

    for node in ast.parse(source).body:
        add(node)
    return found


def constants_in(source):
    yours = source.partition("# ==== Make it yours")[2].partition("\ndef ")[0]
    return re.findall(r"^[A-Z_]+", yours, re.MULTILINE)


def variables_in(source):
    assignments = (node for node in ast.parse(source).body if isinstance(node, ast.Assign))
    targets = (part for node in assignments for part in ast.walk(node.targets[0]))
    return [target.id for target in targets if isinstance(target, ast.Name)]


def flags_of(script, addons):
    command = [sys.executable, script, f"--with={','.join(addons)}", "--help"]
    usage = subprocess.check_output(command, text=True).partition("\n\n")[0]
    return re.findall(r"\[(--[\w-]+)", usage)


def services_in(root):
    """Return the methods of the run, the client and the store that the manual offers."""
    manual = (root / "docs/addons/hooks.md").read_text()
    return {
        path.stem: {
            name: parameters
            for name, parameters in names_in(path.read_text()).items()
            if "." in name and re.search(rf"`{name.partition('.')[2]}[`(]", manual)
        }
        for name in ("run", "client", "store")
        for path in root.glob(f"addons/_core/{name}.py")
    }


def describe(root):
    addons = [one.name for one in pkgutil.iter_modules([f"{root}/addons"]) if one.name[0] != "_"]
    described = {"addons": addons, "hooks": names_in((root / "addons/__init__.py").read_text())}
    described["services"] = services_in(root)
    for template in TEMPLATES:
        script = root / template / "crawl.py"
        described[template] = {
            "names": names_in(script.read_text()),
            "constants": constants_in(script.read_text()),
            "variables": variables_in(script.read_text()),
            "flags": flags_of(script, addons),
        }
    return described


if __name__ == "__main__":
    text = json.dumps(describe(Path(sys.argv[1])), indent=1)
    print(re.sub(r"\[[^]]*]", lambda list_: " ".join(list_[0].split()), text))
