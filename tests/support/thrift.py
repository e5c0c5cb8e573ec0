"""Makes a Chrome cheaper to run. The tests marked `cold` get it as the scripts set it up."""

import os
import shutil

# One process, no toolbar to paint, and one document's frame reused for the next.
THRIFTY_CHROME = [
    "--chrome-arg=--single-process",
    "--chrome-arg=--no-zygote",
    "--chrome-arg=--disable-software-rasterizer",
    "--chrome-arg=--disable-features=RenderDocument",
    "--chrome-arg=--kiosk",
]

# Where the profiles go: in memory if there is room. The path is short, for Chrome's socket.
HAS_ROOM = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 2**30
TEMP = "/dev/shm" if HAS_ROOM else "/tmp"
