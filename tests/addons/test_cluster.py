"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import re
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from support import ROOT, hang, links, on, redirect, reply, slow, wait_until

CLUSTERED = ["threadpool", "selenium-threaded"]


@pytest.fixture
def dask(crawl, tmp_path_factory):
    """The cluster runs in a folder of its own, with no copy of the script.

    It uses TLS, with the key and the settings that the manual gives.
    """
    folder, manual = tmp_path_factory.mktemp("dask"), (ROOT / "docs/scaling.md").read_text()
    subprocess.run(re.search("openssl .*", manual)[0].split(), cwd=folder, check=True)
    settings = re.search("```yaml(.*?)```", manual, re.S)[1]
    (folder / "tls.yaml").write_text(settings.replace(" dask.", f" {folder}/dask."))
    crawl.env["DASK_CONFIG"], crawl.may_fork = str(folder / "tls.yaml"), False  # read on import
    env = crawl.env | {"TMPDIR": str(crawl.temp / "d")}
    (crawl.temp / "d").mkdir()

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, "--host=127.0.0.1", "--no-dashboard"]
        command += ["--scheduler-file=file.json", "--dashboard-address=127.0.0.1:0"]
        with (folder / "log").open("a") as log:
            process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        crawl.started.append(process)
        return process

    scheduler = start("scheduler", "--port=0", "--protocol=tls")
    workers = [start("worker", "--no-nanny", "--nthreads=2") for _ in range(2)]
    wait_until(lambda: (folder / "log").read_text().count("Registered to:") == 2, 60)
    address = json.loads((folder / "file.json").read_text())["address"]
    assert address.startswith("tls://")
    flags = ["--with=cluster", f"--scheduler={address}"]
    return SimpleNamespace(scheduler=scheduler, workers=workers, flags=flags)


@on(*CLUSTERED)
def test_lines_cookies_and_exports_are_those_of_a_local_run(crawl, serve, dask):
    crawl.edit(
        "import os",
        'page.data["title"] = page.soup.title.string',
        f"open(f'{crawl.folder}/pid{{os.getpid()}}', 'w').close()",
    )
    site = serve({
        "/robots.txt": "User-agent: *\nDisallow: /no",
        "/": reply("<title>Home</title>" + links("old", "gone", "no"), Set_Cookie="a=1"),
        "/old": redirect("/new", Set_Cookie="b=2"),
        "/new": reply("<h1>No title</h1>" + links("last"), Set_Cookie="a=; Max-Age=0"),
        "/last": "<title>Last</title>",
    })  # fmt: skip

    def observe(*flags):
        site.log.clear()
        run = crawl(
            site, "--with=robots,export,metadata,access", "--auth=a:b", "--workers=1", *flags
        )
        heard = [(asked.path, asked.headers["Cookie"]) for asked in site.log]
        return (
            run.out.partition("Elapsed")[0],
            heard,
            (crawl.folder / "output/links.csv").read_text(),
        )

    on_cluster = observe(*dask.flags)
    scraped_in = {int(path.name[3:]) for path in crawl.folder.glob("pid*")}
    assert scraped_in and scraped_in <= {worker.pid for worker in dask.workers}
    assert on_cluster == observe()
    assert on_cluster[1][-1] == ("/last", "b=2")
    assert '"title": "Last"' in on_cluster[0] and "scrape failed at line" in on_cluster[0]
    wait_until(lambda: not [p for p in crawl.processes() if "chrom" in p.name()], 5)


def test_a_killed_worker_loses_no_page_and_a_lost_scheduler_resumes(crawl, serve, dask):
    site = serve({"/": links(*range(150))}, slow(0.1))
    process = crawl.start(site, *dask.flags, "--with=resume")
    wait_until(lambda: len(site.log) > 20)
    dask.workers[0].kill()
    wait_until(lambda: len(site.log) > 60)
    dask.scheduler.kill()
    run = process.result()
    assert (run.code, run.summary["Errors"]) == (1, "0")
    assert "Lost the scheduler" in run.err
    rest = crawl(site, "--with=resume")
    assert sorted(run.visits + rest.visits) == sorted(set(site.paths))
    assert rest.summary["Visited"] == "151"


def test_a_tls_scheduler_needs_dasks_settings(crawl, serve, dead_url):
    site = serve()
    run = crawl(site, "--with=cluster", "--scheduler", dead_url.replace("http", "tls"), code=2)
    assert "Dask's TLS settings" in run.err and not site.paths


def test_an_unreachable_scheduler(crawl, serve, dead_url):
    address = dead_url.replace("http", "tcp")
    run = crawl(serve(), "--with=cluster", f"--scheduler={address}", code=1)
    assert f"Cannot reach the scheduler at {address}" in run.err


def test_a_local_cluster_ends_with_the_crawl_and_dask_logs_nothing(crawl, serve):
    crawl.write("noise.py", """
        import logging
        from addons import Addon

        class Noise(Addon):
            def finish(self):
                for name in ["distributed.client", "distributed.comm", "tornado.application"]:
                    logging.getLogger(name).error("as when a connection is cut")
    """)  # fmt: skip
    run = crawl(serve({"/": links("a", "b")}, ""), "--with=cluster,fast,noise.py")
    assert (run.visits, run.err) == (["/", "/a", "/b"], "")
    crawl.assert_nothing_left()


@on(*CLUSTERED)
def test_ctrl_c_leaves_no_local_worker_or_chrome(crawl, serve):
    site = serve({"/": links("a", "b")}, hang)
    process = crawl.start(site, "--with=cluster", "--timeout=50")
    wait_until(lambda: "/a" in site.paths, 60)
    os.killpg(process.pid, signal.SIGINT)
    run = process.result(15)
    assert (run.code, run.err, run.summary["Pending"]) == (130, "", "2 (interrupted)")
    crawl.assert_nothing_left()


@on("asyncio", "selenium")
def test_the_other_templates_refuse(crawl, serve):
    assert "threadpool and selenium-threaded" in crawl(serve(), "--with=cluster", code=2).err
