"""Go from a shop's listings to its products. Paste this function over scrape() in any template."""

# A missing tag raises, and the page's line then says where.
# mypy: disable-error-code="arg-type, union-attr"

from crawl import Page


# --8<-- [start:paste]
def scrape(page: Page) -> None:
    page.links.clear()  # follow only what is named below
    for link in page.soup.select("a.next"):
        page.enqueue(link["href"])
    for link in page.soup.select(".product a"):
        page.enqueue(link["href"], category=page.soup.h1.get_text())
    if "category" in page.meta:
        page.data = {"name": page.soup.h1.get_text(), **page.meta}
    # --8<-- [end:paste]
