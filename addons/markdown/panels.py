"""Opens what a click within the content reveals: tabs, accordions and the like."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

from turbohtml import Text

from addons.markdown.elements import (
    HEADINGS,
    children,
    class_words,
    elements_after,
    make_title,
    words_in,
)
from addons.markdown.writing import as_title

TABS = "[role=tab], [data-toggle=tab], [data-toggle=pill], [data-bs-toggle=tab]"
CONTROLS = """button, label, summary,
    [role=tab], [aria-controls], [aria-expanded], [data-toggle], [data-bs-toggle]"""
POINTERS = ("aria-controls", "data-bs-target", "data-target", "href")  # each names a panel's id
TAB_WORDS = {"tab", "tabs", "tablink", "tablinks"}
FOLD_WORDS = {"accordion", "collapse", "collapsible", "faq", "question", "spoiler"}
MENU_WORDS = {"menu", "nav", "navbar", "modal", "dialog", "offcanvas", "drawer", "popup"}
MENUS = ":is(nav, dialog, [role=menu], [role=listbox], [role$=dialog], [role=navigation])"
TITLES = f"{HEADINGS}, dt, summary"
NOT_PANELS = ("input", "label", "button", "script", "style")
HAS_WORD = re.compile(r"\w")
MAX_LEVELS = 4  # how far a row of tabs lies above or below its panels


def open_panels(content: Any) -> None:
    if not (controls := content.select(CONTROLS)):
        return
    by_id = {element.attr("id"): element for element in reversed(content.select("[id]"))}
    labelled = {one.attr("aria-labelledby"): one for one in content.select("[role=tabpanel]")}
    labelled.pop(None, None)
    rows: dict[Any, list[Any]] = {}
    for control in controls:
        panels = named_by(control, by_id)
        if control.tag == "summary":
            open_details(control)
        elif row := row_of(control, by_id):
            if panel := panels[0] if panels else labelled.get(control.attr("id")):
                name_panel(control, panel)
            else:
                rows.setdefault(row, []).append(control)
        elif control.tag == "label":
            control.append(Text(" "))  # only a style sheet keeps it from the next one
        elif not leads_away(control):
            open_fold(control, panels or beside(control))
    for tabs in rows.values():
        pair_by_order(tabs)


def named_by(control: Any, by_id: dict[str, Any]) -> list[Any]:
    """Return the panels that a control names."""
    names = (name for pointer in POINTERS for name in (control.attr(pointer) or "").split())
    panels = (by_id.get(name.removeprefix("#")) for name in names)
    return [panel for panel in panels if panel and panel != control]


def row_of(control: Any, by_id: dict[str, Any]) -> Any:
    """Return what a tab shares with the others of its row, or None if the control is no tab."""
    if control.parent is None or control.closest(TITLES) or control.select_one(HEADINGS):
        return None
    if control.tag == "label":
        radio = by_id.get(control.attr("for") or "") or control.select_one("input")
        is_choice = radio and radio.attr("type") == "radio"
        return radio.attr("name") if is_choice and not control.closest("form, fieldset") else None
    words = class_words(control) | class_words(control.parent)
    if control.matches(TABS) or (control.tag == "button" and words & TAB_WORDS):
        row = control.closest("[role=tablist]")
        return row or (control.parent.parent if is_item(control) else control.parent)
    return None


def is_item(tab: Any) -> bool:
    """Return whether a tab has a wrapper of its own."""
    return bool(tab.parent.matches("li, [role=presentation], [role=none]"))


def pair_by_order(tabs: list[Any]) -> None:
    """Where no id says which panel is whose, each follows its tab, or all follow the row."""
    after = [next(elements_after(tab), None) for tab in tabs]
    alternate = len(tabs) > 1 and all(one and one.tag not in (*NOT_PANELS, "br") for one in after)
    panels = after if alternate and not set(after) & set(tabs) else panels_after(tabs)
    for tab, panel in zip(tabs, panels, strict=False):
        name_panel(tab, panel)
    for tab in tabs[len(panels) :]:  # its panel is not in the page
        keep_text(tab)
        tab.append(Text(" "))


def panels_after(tabs: list[Any]) -> list[Any]:
    """Go up from a row of tabs until the elements that follow are their panels, or hold them."""
    for node in [tabs[-1], *islice(tabs[-1].ancestors, MAX_LEVELS)]:
        nearby = islice(elements_after(node), 2 * len(tabs) + MAX_LEVELS)
        if panels := panels_among(nearby, len(tabs), MAX_LEVELS):
            return panels
    return []


def panels_among(elements: Iterable[Any], count: int, levels: int) -> list[Any]:
    """Return that many panels: by their role, or else as containers that are alike."""
    found = [element for element in elements if element.tag not in NOT_PANELS]
    if by_role := [element for element in found if element.attr("role") == "tabpanel"]:
        return by_role[:count] if len(by_role) >= count else []
    if not (found and levels):
        return []
    panels = found[:count]
    tags, words = {panel.tag for panel in panels}, list(map(class_words, panels))
    could_be = len(panels) == count > 1 and tags in ({"div"}, {"section"}, {"pre"})
    if could_be and frozenset.intersection(*words):
        return panels
    within = panels_among(children(found[0]), count, levels - 1)
    return within or (panels if could_be and not any(words) else [])


def name_panel(tab: Any, panel: Any) -> None:
    reveal(panel)
    names = tab.text, tab.attr("aria-label") or "", tab.attr("title") or ""  # if it is an icon
    panel.insert_before(as_title(next(filter(HAS_WORD.search, names), tab.text)))
    own = tab.parent if is_item(tab) and tab.parent.text.split() == tab.text.split() else tab
    if own != panel and own not in panel.ancestors:
        own.attrs["hidden"] = ""  # it goes with the clutter
        if own.tag == "li" and own.parent:
            own.parent.tag = "div"  # an empty list would leave blank lines


def leads_away(control: Any) -> bool:
    """Return whether a control opens a menu or a dialog, or is part of the site's frame."""
    kind = control.attr("data-bs-toggle") or control.attr("data-toggle")
    has_popup = control.attr("aria-haspopup", "false") != "false"
    return has_popup or kind in ("dropdown", *MENU_WORDS) or bool(control.closest(MENUS))


def beside(control: Any) -> list[Any]:
    """Return the element after a control or its heading, if the control is made to unfold one."""
    title = control.closest(TITLES)
    if title or control.attr("aria-expanded") or class_words(control) & FOLD_WORDS:
        return list(islice(elements_after(title or control), 1))
    return []


def open_fold(control: Any, panels: list[Any]) -> None:
    if not control.closest(TITLES):
        panels = [panel for panel in panels if not is_menu(panel)]
    for panel in panels:
        reveal(panel)
    if control.tag != "button" or "copy" in class_words(control):
        return
    if control.closest(f"{TITLES}, p, th") or control.select_one(HEADINGS):
        keep_text(control)
    elif panels:
        make_title(control)


def is_menu(panel: Any) -> bool:
    words = class_words(panel) | words_in(panel.attr("id") or "")
    return bool(panel.matches(MENUS) or words & MENU_WORDS)


def open_details(summary: Any) -> None:
    for element in elements_after(summary):  # a script that animates them hides a wrapper too
        if element.tag == "summary":
            break
        for wrapper in [element, *children(element)[:1]]:
            if "hidden" not in wrapper.attrs:
                reveal(wrapper)


def keep_text(control: Any) -> None:
    if control.tag == "button":
        control.tag = "span"


def reveal(panel: Any) -> None:
    panel.attrs.pop("hidden", None)
    panel.attrs.pop("style", None)
