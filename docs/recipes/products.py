"""Scrape products into CSV. Paste this function over scrape() in any template."""

from crawl import Page


# --8<-- [start:paste]
def scrape(page: Page) -> None:
    items = []
    for product in page.soup.select(".product"):
        name, price = product.select_one("h2"), product.select_one(".price")
        if name and price:
            items.append({"name": name.get_text(strip=True), "price": float(price.get_text())})
    if items:
        page.data["items"] = items
    # --8<-- [end:paste]
