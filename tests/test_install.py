"""New environments, as users make them. These tests download packages."""

import contextlib
import shutil
import socket
import subprocess
import sys

import httpx
import pytest

from support import ROOT, TEMPLATES, links, on, wait_until
from support.run import LOOPBACK_ONLY

UV = [sys.executable, "-m", "uv"]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@on("asyncio", "selenium")
def test_a_copied_script_runs_with_only_its_requirements(crawl, serve):
    crawl.copy()
    site = serve({"/": links("a")}, "")
    uv_run = [*UV, "run", "--python", sys._base_executable, "crawl.py"]
    assert "Visited: 2\nErrors: 0" in run(*uv_run, site.url, *crawl.flags, cwd=crawl.script.parent)


@pytest.mark.chrome
def test_the_wheel_gives_four_commands_with_addons(tmp_path, serve):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "site")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    run(*UV, "build", "--python", sys.executable, "--out-dir", tmp_path, cwd=source)  # by the sdist
    shutil.rmtree(source)
    (wheel,) = tmp_path.glob("*.whl")
    run(*UV, "venv", "--python", sys._base_executable, "new", cwd=tmp_path)
    run(*UV, "pip", "install", "--python", "new", f"{wheel}[addons]", cwd=tmp_path)

    site = serve({"/": links("a", "no"), "/robots.txt": "User-agent: *\nDisallow: /no"}, "")
    commands = {template: tmp_path / "new/bin" / f"crawl-{template}" for template in TEMPLATES}
    for command in commands.values():
        assert f"usage: {command.name}" in run(command, "--help", cwd=tmp_path)
    program = f"""from crawler_templates.threadpool import crawl
from crawler_templates.selenium import crawl as other
other.MAX_URL_LENGTH = 0
for script in (crawl, other, crawl):
    print(*(page.outcome for page in script.pages({site.url!r}, addons=["robots"])))"""
    printed = run(tmp_path / "new/bin/python", "-c", program, cwd=tmp_path)
    assert printed == "visit visit\n\nvisit visit\n"
    addons = ["--with=polite,export,report,check,markdown", "--delay=0"]
    for template, flags in [("asyncio", []), ("selenium", [LOOPBACK_ONLY])]:
        out = run(commands[template], site.url, *addons, *flags, cwd=tmp_path)
        assert "Visited: 2\nErrors: 0\nRejected: 1 (robots.txt 1)" in out
        for written in ("report.html", "output/broken.csv", "output/markdown/llms.txt"):
            (tmp_path / written).unlink()


def test_the_manual_and_the_demo_site_run_together_and_a_taken_port_gets_one_line():
    """These are fixed ports, so whatever else has one makes this test skip."""
    try:
        for port in (8000, 8001, 8100):
            socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        pytest.skip("one of the ports is taken")

    def page(port):
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/", trust_env=False, verify=False).text

    demo = [sys.executable, "tests/demo_site/serve.py"]
    quiet = {"cwd": ROOT, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    commands = [demo, [sys.executable, "-I", "-m", "mkdocs", "serve", "--no-livereload"]]
    servers = [subprocess.Popen(command, **quiet) for command in commands]
    try:
        wait_until(lambda: page(8000) and page(8100), 150)
        assert "Hedgerow Seeds" in page(8000) and "Crawler templates" in page(8100)
        second = subprocess.run(demo, cwd=ROOT, capture_output=True, text=True, timeout=60)
        assert second.stderr == "Cannot serve the demo site on port 8000: Address already in use.\n"
    finally:
        for server in servers:
            server.terminate()
            server.wait()
