"""Writes a formula as TeX between dollar signs."""

import re
from itertools import chain
from typing import Any

from turbohtml import Element

from addons.markdown.elements import children, class_words
from addons.markdown.writing import as_verbatim, printable

FORMULA_WORDS = {"math", "katex", "arithmatex"}  # of what wraps a formula
TEX_SCRIPT = "script[type^='math/tex']"
SOURCES = f"{TEX_SCRIPT}, .math, .arithmatex"  # before MathJax runs
DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|(\\begin\{.*\})", re.DOTALL)
COMMENT = re.compile(r"(?<!\\)%.*")  # with the formula on one line, it would hide the rest
LAYOUTS = {
    "msup": "{}^{{{}}}",
    "msub": "{}_{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "mfrac": "\\frac{{{}}}{{{}}}",
}
MAX_DEPTH = 40


def write_formula(element: Any) -> None:
    if element.tag == "math":
        annotation = element.select_one("annotation[encoding*=tex i]")
        tex = annotation.text if annotation else element.attr("alttext") or tex_of(element)
        replace(wrapper_of(element), tex, element.attr("display") == "block")
    elif element.matches(TEX_SCRIPT):
        replace(element, element.text, "display" in element.attr("type"))
    elif len(element) and (found := DELIMITED.fullmatch(element[-1].text.strip())):
        replace(element[-1], found[found.lastindex or 0], is_block=found.lastindex != 1)


def wrapper_of(formula: Any) -> Any:
    """Return the element that also holds the formula's picture, which would say it again."""
    while (parent := formula.parent) and parent.parent:
        if not (class_words(parent) & FORMULA_WORDS or parent.tag == "mjx-container"):
            break
        if not all(map(is_picture, chain(formula.previous_siblings, formula.next_siblings))):
            break
        formula = parent
    return formula


def is_picture(node: Any) -> bool:
    if type(node) is Element and node.matches("[aria-hidden=true], svg, img"):
        return True
    return type(node) is not Element and not node.text.strip()


def tex_of(element: Any, depth: int = 0) -> str:
    """Spell out MathML that comes without its TeX. Or x squared would read `x2`."""
    parts = children(element) if depth < MAX_DEPTH else []
    texts = [tex_of(part, depth + 1) for part in parts if not part.tag.startswith("annotation")]
    if element.tag == "msqrt":
        return f"\\sqrt{{{' '.join(texts)}}}"
    if (layout := LAYOUTS.get(element.tag)) and layout.format(*"xxx").count("x") == len(texts):
        return layout.format(*texts)
    return " ".join(texts) if parts else str(element.text)


def replace(node: Any, tex: str, is_block: bool) -> None:
    tex = COMMENT.sub("", printable(tex))
    # TeX ignores a space, which keeps `a<b` from being a tag, and `[a](b)` from being a link.
    tex = " ".join(tex.replace("<", "< ").replace("](", "] (").replace("`", "‘").split())
    if node.parent and tex:
        mark = "$$" if is_block else "$"
        node.replace_with(as_verbatim(f"{mark}{tex}{mark}", is_block))
