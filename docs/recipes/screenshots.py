"""Save a picture of each whole page. Paste this function over scrape() in a Chrome template."""

from crawl import Page


# --8<-- [start:paste]
def scrape(page: Page) -> None:
    import base64
    import hashlib
    import re
    from pathlib import Path

    size = page.driver.execute_cdp_cmd("Page.getLayoutMetrics", {})["cssContentSize"]
    # A page can claim any size, and the picture takes four bytes of memory for each pixel.
    clip = size | {"width": min(size["width"], 4000), "height": min(size["height"], 16000)}
    settings = {"captureBeyondViewport": True, "clip": clip | {"scale": 1}}
    picture = page.driver.execute_cdp_cmd("Page.captureScreenshot", settings)["data"]

    # The words are for you, and the hash keeps URLs with the same words apart.
    words = "-".join(re.findall("[A-Za-z0-9]+", page.url.split("/", 3)[3]))[:80] or "home"
    path = Path("screenshots", f"{words}-{hashlib.sha256(page.url.encode()).hexdigest()[:8]}.png")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(base64.b64decode(picture))
    page.data["screenshot"] = path.as_posix()
    # --8<-- [end:paste]
