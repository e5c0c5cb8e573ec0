"""The demo site's searches: a JSON API, and a form whose hidden state changes on each page."""

import hashlib
import html

SEEDS = ["Curly kale", "Red kale", "Black kale", "Leek", "Sea kale", "Walking stick kale"]
PAGE_SIZE = 2
FORM = """<form method="post" action="/search">
<input type="hidden" name="__VIEWSTATE" value="{state}">
<input type="hidden" name="page" value="{number}">
<p><label>Name <input name="q" value="{words}"></label> <button name="go" value="find">Find</button>
<ul>{hits}</ul>
{more}
</form>"""


def search(words, number):
    found = [name for name in SEEDS if words.lower() in name.lower()]
    hits = found[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    return {"hits": [{"name": name} for name in hits], "more": len(found) > number * PAGE_SIZE}


def state_of(number):
    return hashlib.sha256(f"page {number}".encode()).hexdigest()[:16]


def form_page(form):
    """Return the form with the results for what was sent, or None if its state does not fit."""
    number, words = int(form.get("page", 0)), form.get("q", "")
    if form and form.get("__VIEWSTATE") != state_of(number):
        return None
    number = {"find": 1, "next": number + 1}.get(form.get("go"), 0)
    found = search(words, number) if number else {"hits": [], "more": False}
    return FORM.format(
        state=state_of(number),
        number=number,
        words=html.escape(words),
        hits="".join(f'<li class="hit">{hit["name"]}</li>' for hit in found["hits"]),
        more='<button name="go" value="next">Next</button>' * found["more"],
    )
