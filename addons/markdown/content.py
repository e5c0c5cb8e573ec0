"""Finds a page's content, and turns it into Markdown."""

import copy
from functools import cache
from typing import Any

from turbohtml import Element, Markdown, Text

from addons import Page
from addons._lib.shown_text import select
from addons.markdown.tables import RAW, simplify_tables

STYLE = Markdown(
    inline=Markdown.Inline(sup="^"),  # or 2^32 would read 232
    tables=Markdown.Tables(header="detect", cell_blocks="text"),
    converters={RAW: lambda element, _: element.text},
)
HEADINGS = "h1, h2, h3, h4, h5, h6"
CONTAINERS = ("body", "main", "article", "section", "div")
LANDMARK = ":is(main, [role=main]):not([hidden])"
# What is not content. Going by tags is many times quicker than going by a list of selectors.
UNWANTED_TAGS = [
    "nav", "footer", "search", "aside", "dialog", "button", "select",
    "script", "style", "template", "noscript", "iframe", "svg",
]  # fmt: skip
EXCEPTIONS = {
    "aside": "[role], :has([role=note], [role=doc-footnote])",
    "button": f":is({HEADINGS}) *",
}
UNWANTED_ATTRIBUTES = """:is([role], [hidden], [style]):is(
    [role=navigation], [role=complementary], [role=contentinfo], [role=search],
    [hidden]:not([hidden=until-found]), [style*="display:none"], [style*="display: none"]
)"""
GUTTER = "td:is(.linenos, .gutter, .lntd:first-child)"
LINE_NUMBERS = ".linenos, .lineno, .ln, .line-number, .linenumber"  # as highlighters name them
PERMALINKS = ("¶", "#", "§", "🔗", "")


def find_content(page: Page, css: str) -> list[Any]:
    """Return a selector's matches, but for those that lie within another."""
    matches = select(page.tree, css)
    return select(page.tree, f":is({css}):not(:is({css}) *)") if len(matches) > 1 else matches


def to_markdown(page: Page, part: Any) -> str:
    # The page's tree is shared with other add-ons and with scrape(), so it stays as it is.
    content = copy.deepcopy(part).remove(UNWANTED_ATTRIBUTES)
    for element in list(content.iter_elements(UNWANTED_TAGS)):
        if not (element.tag in EXCEPTIONS and element.matches(EXCEPTIONS[element.tag])):
            element.extract()
    if content.tag not in CONTAINERS:  # the steps below see only what is within their element
        content = Element("div", children=[content])
    remove_line_numbers(content)
    choose_images(content)
    tidy_links(content)
    resolve_links(content, page)
    simplify_tables(content)
    return render(content)


def render(element: Any) -> str:
    markdown: str = element.to_markdown(STYLE)
    # turbohtml spells a no-break space as an entity, which a search would not find.
    if "&#160;" in markdown and "&#160;" not in element.text:
        return markdown.replace("&#160;", "\xa0")
    return markdown


def remove_line_numbers(content: Any) -> None:
    for code in list(content.iter_elements("pre")):
        if code.text.lstrip()[:1].isdigit():
            code.remove(LINE_NUMBERS)
            if gutter := code.closest(GUTTER):
                gutter.extract()


def choose_images(content: Any) -> None:
    for image in list(content.iter_elements("img")):
        in_set = (image.attr("data-srcset") or image.attr("srcset") or "").split()
        given = image.attr("data-src"), image.attr("src"), *(url.rstrip(",") for url in in_set[:1])
        sources = [url for url in given if url and is_address(url)]
        if sources:
            image.attrs["src"] = sources[0]
        else:
            image.replace_with(Text(image.attr("alt") or ""))


def is_address(url: str) -> bool:
    """Return whether a URL points somewhere, as opposed to holding data or code."""
    scheme = "".join(url[:99].split()).lower()
    return bool(scheme) and not scheme.startswith(("data:", "blob:", "javascript:", "vbscript:"))


def tidy_links(content: Any) -> None:
    for element in content.select("[title]"):  # mere tooltips
        del element.attrs["title"]
    for link in content.select(f":is({HEADINGS}, dt, caption) > a[href^='#']"):
        if link.text.strip().strip("\u200b") in PERMALINKS:
            link.extract()
    for link in content.select("a[href*=':']:not([href^=http])"):
        if not is_address(link.attr("href")):
            link.unwrap()
    # A Markdown link cannot hold blocks, so a linked card hands its link to its heading.
    for link in content.select(f"a[href]:has({HEADINGS}, pre, table)"):
        if heading := link.select_one(HEADINGS):
            heading.wrap_children(Element("a", {"href": link.attr("href")}))
        link.unwrap()


def resolve_links(content: Any, page: Page) -> None:
    resolve = cache(page.resolve)  # most links of a long page differ only in their fragments

    def absolute(href: str) -> str | None:
        address, mark, fragment = href.partition("#")
        return f"{url}{mark}{fragment.strip()}" if (url := resolve(address)) else None

    content.rewrite_links(absolute)


def as_link(text: str, href: str) -> str:
    return render(Element("p", children=[Element("a", {"href": href}, [Text(text)])]))


def as_text(text: str) -> str:
    return render(Element("p", children=[Text(text)]))
