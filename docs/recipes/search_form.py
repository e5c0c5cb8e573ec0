"""Page through a search form. Paste this function over scrape() in threadpool or asyncio."""

from crawl import Page


# --8<-- [start:paste]
def scrape(page: Page) -> None:
    page.links.clear()
    page.data["items"] = [{"name": hit.text} for hit in page.tree.select(".hit")]
    form = page.tree.select_one("form")
    fields = dict(form.form_data())  # what a browser would send, but for the button
    if page.method == "GET":
        page.post(form.attr("action"), form=fields | {"q": "kale", "go": "find"})
    elif form.select_one("button[value=next]"):
        page.post(form.attr("action"), form=fields | {"go": "next"})
    # --8<-- [end:paste]
