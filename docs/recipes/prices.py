"""Scrape a product's JSON-LD. Paste this function over scrape() in any template."""

from crawl import Page


# --8<-- [start:paste]
def scrape(page: Page) -> None:
    for block in page.tree.json_ld():
        # A block holds one thing, a list of things, or a graph of them.
        things = block.get("@graph", [block]) if isinstance(block, dict) else block
        for thing in things:
            if "Product" in thing.get("@type", ""):
                page.data = {"name": thing.get("name"), "offers": thing.get("offers")}
    # --8<-- [end:paste]
