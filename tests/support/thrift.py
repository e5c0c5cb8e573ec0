"""Makes a Chrome cheaper to run. The tests marked `cold` get it as the scripts set it up."""

import os
import shutil

# Fewer processes, no toolbar to paint, and one renderer from page to page.
THRIFTY_CHROME = [
    "--chrome-arg=--in-process-gpu",
    "--chrome-arg=--disable-software-rasterizer",
    "--chrome-arg=--disable-gpu-compositing",
    "--chrome-arg=--disable-threaded-compositing",
    "--chrome-arg=--enable-features=NetworkServiceInProcess2",
    "--chrome-arg=--disable-features=RenderDocument,SpareRendererForSitePerProcess",
    "--chrome-arg=--disable-site-isolation-trials",
    "--chrome-arg=--kiosk",
]

# Where the profiles go: in memory if there is room. The path is short, for Chrome's socket.
HAS_ROOM = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 2**30
TEMP = "/dev/shm" if HAS_ROOM else "/tmp"
