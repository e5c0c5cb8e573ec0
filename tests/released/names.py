"""Lists what a script or an add-on offers. `python names.py CHECKOUT` wrote version-1.0.json."""

import ast
import json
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
            names = [argument.arg for argument in node.args.args]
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


def flags_of(script, addons):
    command = [sys.executable, script, f"--with={','.join(addons)}", "--help"]
    usage = subprocess.check_output(command, text=True).partition("\n\n")[0]
    return re.findall(r"\[(--[\w-]+)", usage)


def describe(root, addons):
    described = {"addons": addons, "hooks": names_in((root / "addons/__init__.py").read_text())}
    for template in TEMPLATES:
        script = root / template / "crawl.py"
        described[template] = {
            "names": names_in(script.read_text()),
            "constants": constants_in(script.read_text()),
            "flags": flags_of(script, addons),
        }
    return described


if __name__ == "__main__":
    checkout = Path(sys.argv[1])
    shipped = sorted(path.stem for path in checkout.glob("addons/[!_]*.py"))
    text = json.dumps(describe(checkout, shipped), indent=1)
    print(re.sub(r"\[[^]]*]", lambda list_: " ".join(list_[0].split()), text))
