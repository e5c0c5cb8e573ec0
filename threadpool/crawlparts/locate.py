"""Makes `import crawlparts` mean this folder. crawl.py runs this file ahead of its imports.

Python would not find the folder if the script is installed, or loaded by its path. And two
scripts in one program would share the first one's package, where each needs its own.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def is_free(entry: Path) -> bool:
    """Return whether this very package is imported already, and serves no script yet."""
    package, link = sys.modules.get("crawlparts"), sys.modules.get("crawlparts.script")
    is_this_one = package and package.__file__ and Path(package.__file__).resolve() == entry
    return bool(is_this_one) and not (link and vars(link.script))


def import_afresh(entry: Path) -> None:
    """An earlier script keeps the modules that it has imported. It loses only their names."""
    for name in [name for name in sys.modules if name.partition(".")[0] == "crawlparts"]:
        del sys.modules[name]
    spec = spec_from_file_location("crawlparts", entry)
    assert spec and spec.loader
    package = sys.modules["crawlparts"] = module_from_spec(spec)
    spec.loader.exec_module(package)


ENTRY = Path(__file__).resolve().with_name("__init__.py")
if not is_free(ENTRY):
    import_afresh(ENTRY)
