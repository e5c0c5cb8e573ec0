"""Build sites with real generators: from this project's manual, and a page of their widgets."""

import shutil
import sys
from pathlib import Path

from machine import ROOT, call, install_debian

SOURCES = Path(__file__).resolve().parent / "generators"
FOLDER = ROOT / ".venv-bench/sites"
RELEASE = "276fdc2"  # version 1.1
MATERIAL, VITEPRESS = "mkdocs-material==9.8.3", "vitepress@1.6.4"


def unpack_release(folder, *paths):
    folder.mkdir(parents=True, exist_ok=True)
    call("git", "-C", ROOT, "archive", f"--output={folder}/release.tar", RELEASE, *paths)
    call("tar", "--extract", f"--file={folder}/release.tar", f"--directory={folder}")


def sources_for(generator):
    """Return a folder with the generator's settings and pages. Its packages stay between runs."""
    folder = FOLDER / generator
    shutil.rmtree(folder / "docs", ignore_errors=True)
    unpack_release(folder, "docs")  # not today's manual, so that the figures can be repeated
    shutil.copytree(SOURCES / generator, folder, dirs_exist_ok=True)
    return folder


def material():
    folder = sources_for("material")
    python = folder / "venv/bin/python"
    if not python.exists():
        call(sys.executable, "-m", "venv", folder / "venv")
    call(python, "-m", "pip", "install", "-qq", "--disable-pip-version-check", MATERIAL)
    call(python, "-m", "mkdocs", "build", "--quiet", "--config-file", folder / "mkdocs.yml")
    return folder / "site"


def vitepress():
    folder = sources_for("vitepress")
    if not shutil.which("npm"):
        install_debian(["npm"])
    quiet = ["--silent", "--no-audit", "--no-fund", "--no-update-notifier"]
    call("npm", "install", "--prefix", folder, *quiet, VITEPRESS)
    call(folder / "node_modules/.bin/vitepress", "build", folder / "docs")
    return folder / "site"
