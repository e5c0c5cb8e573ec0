"""The manual's recipes that steer Chrome."""

import struct

from support import links, on, paste


@on("selenium-threaded")
def test_screenshots(crawl, serve):
    paste(crawl, "screenshots.py")
    tall = "<!doctype html><body style='margin: 0'><div style='height: {}px'></div>".format
    pages = {"/a/b": tall(3000), "/a-b": tall(1_000_000), "/?..%2F..%2F": ""}
    run = crawl(serve({"/": links(*pages), **pages}))
    files = {url: crawl.folder / data["screenshot"] for url, data in run.data.items()}
    assert sorted(files.values()) == sorted((crawl.folder / "screenshots").iterdir())
    assert len(files) == 4
    heights = {url: struct.unpack(">I", path.read_bytes()[20:24])[0] for url, path in files.items()}
    assert (heights["/a/b"], heights["/a-b"]) == (3000, 16000)


@on("selenium")
def test_infinite_scroll(crawl, demo):
    assert crawl(f"{demo.url}notes.html", "--max-depth=0").summary["Rejected"] == "1 (depth 1)"
    paste(crawl, "infinite_scroll.py")
    run = crawl(f"{demo.url}notes.html", "--max-depth=0")
    assert run.visits == ["/notes.html"] and run.summary["Rejected"] == "3 (depth 3)"
