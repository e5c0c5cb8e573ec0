"""Page through a search API. Paste this function over scrape() in threadpool or asyncio."""

from crawl import Page


# --8<-- [start:paste]
def scrape(page: Page) -> None:
    page.links.clear()
    if page.is_html:
        page.post("/api/search", json={"q": "kale", "page": 1}, number=1)
    else:
        page.data["items"] = page.json()["hits"]
        if page.json()["more"]:
            number = page.meta["number"] + 1
            page.post(page.url, json={"q": "kale", "page": number}, number=number)
    # --8<-- [end:paste]
