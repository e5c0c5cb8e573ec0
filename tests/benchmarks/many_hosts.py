"""The suite for a list of URLs on many hosts."""

import tempfile
from pathlib import Path

import report
import sites
from contenders import commands, label
from measure import compare

ADDRESSES = [f"127.0.{number // 250}.{number % 250 + 1}" for number in range(500)]
PAGE = """
    location /p/ { default_type text/html; add_header Set-Cookie id=1; return 200 "<h1>Page</h1>"; }
"""


def hosts(options):
    """5,000 listed URLs on 500 loopback hosts, against 5,000 on one. Each host sets a cookie."""
    results, targets = {"1 host": {}, "500 hosts": {}}, report.Targets()
    with sites.serve("list", nginx, 5000) as site, tempfile.TemporaryDirectory() as folder:
        port, lists = site.origin.rpartition(":")[2], {}
        for case, addresses in zip(results, [ADDRESSES[:1] * 500, ADDRESSES], strict=True):
            lists[case] = Path(folder, f"{case}.txt")
            urls = (f"http://{addresses[n // 10]}:{port}/p/{n}\n" for n in range(site.size))
            lists[case].write_text("".join(urls))
        names = ["threadpool-reuse", "asyncio", "asyncio-fast"]
        for name, command in commands(options, names, site.url, 10).items():
            flags = ["--only-listed", "--host=*", "--urls"]
            both = {case: [*command, *flags, path] for case, path in lists.items()}
            for case, got in compare(site, both, options.runs).items():
                results[case][name] = got
            one, many = (by_name[name] for by_name in results.values())
            targets.add(f"{label(name)}: time, many to one", many.wall / one.wall, "at most", 2)
            targets.add(f"{label(name)}: memory", many.memory / one.memory, "at most", 2)
    report.costs(results)
    targets.print()


def nginx(folder, port):
    listen = "".join(f"listen {address}:{port};" for address in ADDRESSES)
    config = sites.NGINX.replace("listen 127.0.0.1:PORT backlog=4096;", listen)
    config = config.replace("root ROOT;", PAGE).replace("connections 1000", "connections 4000")
    Path(folder, "nginx.conf").write_text(f"worker_rlimit_nofile 8000;{config}")
    return ["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
