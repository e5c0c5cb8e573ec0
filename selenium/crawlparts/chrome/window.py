"""Reads what the window shows, through a script that runs ahead of the page's own."""

from dataclasses import replace

from selenium.webdriver import Remote

from ..encodings import web_codec
from ..page import Page
from ..urls import resolve

PRELUDE = """types => {
    // The page may take these names for its own, and <form name=URL> hides document.URL.
    const {setTimeout, clearTimeout, stop, Reflect, Document, ShadowRoot} = window;
    const own = name => Reflect.get(Document.prototype, name, document);
    if (!types.some(type => document.contentType.includes(type))) stop();
    for (const dialog of ["alert", "confirm", "prompt", "print"]) window[dialog] = () => null;
    let timers = 0;  // the short ones yet to fire, each counted down by a twin that fires after it
    for (const name of ["setTimeout", "setInterval"]) {
        const original = window[name];
        window[name] = (action, delay, ...rest) => {
            const id = original(action, delay, ...rest);
            if (!(delay > 1000)) { timers++; setTimeout(() => timers--, delay); }
            return id;
        };
    }
    const refresh = () => own("querySelector").call(document, "meta[http-equiv=refresh i]");
    const shadows = node => [...node.querySelectorAll("*")].map(element => element.shadowRoot)
        .filter(root => root instanceof ShadowRoot).flatMap(root => [root, ...shadows(root)]);
    const html = top => {
        const shadowRoots = top ? shadows(top) : [];
        if (!shadowRoots.length) return top?.outerHTML ?? "";
        // Chrome writes each shadow root as a <template>, which would hide it from parsers.
        const inner = top.getHTML({shadowRoots}).replace(/<template shadowrootmode[^<>]*>/g, "");
        return top.outerHTML.replace(top.innerHTML, () => inner);
    };
    window.__crawler = {
        busy: () => timers > 0 || own("readyState") != "complete"
            || parseInt(refresh()?.content) <= 1,
        read: () => [html(own("documentElement")).toWellFormed(), own("URL"), own("characterSet")],
        // A page that ran on could navigate, or hold connections, during the next one's turn.
        freeze: () => { stop(); for (let id = setTimeout(stop); id > 0; id--) clearTimeout(id); },
    };
}"""
READ = 'return window.__crawler?.read() ?? ["", "", ""];'
FREEZE = "window.__crawler?.freeze();"


def is_busy(driver: Remote) -> bool:
    """Return whether the page is still loading, or has short timers yet to fire."""
    return bool(driver.execute_script("return window.__crawler?.busy()"))


def copy_window(driver: Remote, page: Page) -> None:
    """Give the page the rendered HTML as its body, and the browser that shows it."""
    html, location, label = driver.execute_script(READ)
    page.driver, page.body = driver, html.encode()
    page.location, page.encoding = resolve(location), web_codec(label) or "utf-8"


def look_again(page: Page) -> Page:
    """Freeze the page, and return a copy with what it shows now."""
    html, location, _ = page.driver.execute_script(FREEZE + READ)
    return replace(page, html=html, location=resolve(location))


def freeze(driver: Remote) -> None:
    driver.execute_script(FREEZE)
