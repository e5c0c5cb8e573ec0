"""Page through a JSON API. Paste this function over scrape() in threadpool or asyncio."""

from crawl import Page


# --8<-- [start:paste]
def scrape(page: Page) -> None:
    page.links.clear()
    if page.depth == 0:
        page.enqueue("/api/stock-1.json")  # what enqueue() names need not be HTML
        return
    answer = page.json()
    page.data["items"] = answer["results"]
    if answer["next"]:
        page.enqueue(answer["next"])
    # --8<-- [end:paste]
