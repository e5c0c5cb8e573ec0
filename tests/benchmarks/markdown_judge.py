"""Read Markdown files back as CommonMark, and look in each for its page's content."""

import operator
import re
from collections import Counter
from dataclasses import dataclass

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
BLOCK_TAG = re.compile(r"</?(p|div|li|d[dt]|t[dh]|h\d|pre|br|label|button|summary|sup|sub)\b")
NO_CONTENT = "script, style, nav, .headerlink, .header-anchor"
LANGUAGE = re.compile(r"\b(?:language|highlight)-(?!default|none)(\S+)")


@dataclass
class Truth:
    """What the add-on is not told about a site."""

    content: str  # a selector
    frame: str  # a pattern for the text that gives its navigation away
    tools: str = "button"  # a selector for what is no content, though it lies within it


def judge(html, markdown, truth):
    """Yield what was looked for, how much of it was found, and how much there was."""
    page = parse(html)
    for node in reversed(page.css(f"{NO_CONTENT}, {truth.tools}")):
        node.decompose()
    content, shown = page.css(truth.content), [parse(READER.render(markdown)).body]
    wanted = words(content)
    yield "words", (wanted & words(shown)).total(), wanted.total()
    for what, (parts, agree) in PARTS.items():
        yield what, count_matches(parts(content), parts(shown), agree), len(parts(content))
    yield "files without navigation", not re.search(truth.frame, markdown), 1
    yield "files without emphasis tags", not has_emphasis_tags(markdown), 1


def parse(html):
    """Parse a page so that the words of two blocks do not run together. Code stays as it is."""
    pieces = re.split(r"(<pre\b.*?</pre>)", html, flags=re.DOTALL)
    pieces[::2] = [BLOCK_TAG.sub(r" \g<0>", piece) + " " for piece in pieces[::2]]
    return LexborHTMLParser("".join(pieces))


def count_matches(parts, found, agree):
    total = len(found)
    for part in parts:
        match = next((n for n, other in enumerate(found) if agree(part, other)), None)
        if match is not None:
            del found[match]
    return total - len(found)


def has_emphasis_tags(markdown):
    inline = (child for block in READER.parse(markdown) for child in block.children or [])
    tags = (token.content for token in inline if token.type == "html_inline")
    return any(re.match(r"</?(em|strong|i|b|del)\b", tag) for tag in tags)


def within(roots, css):
    return [node for root in roots for node in root.css(css)]


def words(roots):
    return Counter(word for root in roots for word in re.findall(r"\w+", root.text()))


def letters(node):
    return re.sub(r"[\W_]", "", node.text())


def code_blocks(roots):
    return [node.text().strip("\n") for node in within(roots, "pre")]


def languages(roots):
    """Return each code block whose language is named on it, within it or around it."""
    found = []
    for block in within(roots, "pre"):
        nodes = [*block.css("code"), block]
        while len(nodes) < 9 and nodes[-1].parent.tag != "body":
            nodes.append(nodes[-1].parent)
        classes = " ".join(node.attributes.get("class") or "" for node in nodes)
        if language := LANGUAGE.search(classes):
            found.append((language[1].lower(), letters(block)))
    return found


def headings(roots):
    return [(node.tag, letters(node)) for node in within(roots, "h1, h2, h3, h4, h5, h6")]


def table_rows(roots):
    rows = within(roots, "table:not(.highlighttable) > * > tr")  # not one of line numbers
    cells = ([text for text in map(letters, row.iter()) if text] for row in rows)
    return [row for row in cells if row]


def has_cells(row, other):
    """A row may have gained cells, where a merged one is repeated."""
    rest = iter(other)
    return all(cell in rest for cell in row)


PARTS = {
    "code blocks, exact": (code_blocks, operator.eq),
    "languages of code blocks": (languages, operator.eq),
    "headings": (headings, operator.eq),
    "table rows": (table_rows, has_cells),
}
