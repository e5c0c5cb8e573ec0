"""The real webdriver-manager, with a loopback server in place of its downloads."""

import io
import json
import re
import shutil
import signal
import subprocess
import sys
import zipfile

import pytest

from support import CHROME, hang, links, on, reply, wait_until

SITECUSTOMIZE = """
import os, re, requests
real = requests.get
def get(url, **options):
    assert options["timeout"]
    return real(re.sub("https://[^/]*", os.environ["STAND_IN"], url), **options)
requests.get = get
"""
OLD_DRIVER = """#!/bin/sh
exec {python} -c '
import http.server, json, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self, status=200, value={{"ready": True}}):
        self.send_response(status); self.end_headers()
        self.wfile.write(json.dumps({{"value": value}}).encode())
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        message = "session not created: This version of ChromeDriver only supports Chrome version 9"
        self.do_GET(500, {{"error": "session not created", "message": message}})
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1][7:])), Handler).serve_forever()
' "$@"
"""


def environment(crawl, stand_in, driver):
    """Return an environment in which `driver` is the chromedriver on PATH."""
    (crawl.folder / "sitecustomize.py").write_text(SITECUSTOMIZE)
    (crawl.folder / "chromedriver").write_text(driver.format(python=sys.executable))
    (crawl.folder / "chromedriver").chmod(0o755)
    here = str(crawl.folder)
    path = f"{here}:{crawl.env['PATH']}"
    return {"PATH": path, "PYTHONPATH": here, "STAND_IN": stand_in, "HOME": here}


@pytest.mark.parametrize(
    ("crawl", "driver"),
    [("selenium", OLD_DRIVER), ("selenium-threaded", "#!/bin/sh\nexit 1")],
    ids=["too-old", "broken"],
    indirect=["crawl"],
)
@pytest.mark.chrome
def test_without_a_working_driver_one_is_downloaded_once(crawl, serve, driver):
    real = shutil.which("chromedriver")
    version = re.search(r"[\d.]{7,}", subprocess.check_output([real, "--version"], text=True))[0]
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("chromedriver-linux64/chromedriver", f'#!/bin/sh\nexec {real} "$@"\n')
    download = {"platform": "linux64", "url": "https://downloads.test/chromedriver-linux64.zip"}
    index = {
        "builds": {version.rpartition(".")[0]: {"version": version}},
        "versions": [{"version": version, "downloads": {"chromedriver": [download]}}],
    }
    downloads = serve({"/chromedriver-linux64.zip": reply(archive.getvalue())}, json.dumps(index))
    env = environment(crawl, downloads.url, driver)
    if crawl.template == "selenium":  # first, a download that Ctrl-C cuts short
        stalled = serve({"/chromedriver-linux64.zip": hang}, json.dumps(index))
        process = crawl.start(serve(), env=env | {"STAND_IN": stalled.url})
        wait_until(lambda: "/chromedriver-linux64.zip" in stalled.paths)
        process.send_signal(signal.SIGINT)
        assert process.result().code == 130
    run = crawl(serve({"/": links("a", "b")}, ""), env=env)
    assert run.visits == ["/", "/a", "/b"]
    assert downloads.paths.count("/chromedriver-linux64.zip") == 1
    crawl.assert_nothing_left()


@on(*CHROME)
def test_with_no_network_the_run_fails_and_says_what_to_do(crawl, serve, dead_url):
    run = crawl(serve(), env=environment(crawl, dead_url, "#!/bin/sh\nexit 1"), code=1)
    assert re.match("Failed to start Chrome: .*download failed.*--driver", run.err)
