"""Finds the login form in a page, and tells what a browser would submit for it."""

import copy
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import turbohtml

from addons._lib.shown_text import select

CONTROLS = "input, select, textarea, button"
PASSWORD = "input[type=password]"
TEXT = "input:is(:not([type]), [type=''], [type=text], [type=email], [type=tel], [type=number])"
SUBMIT = "input:is([type=submit], [type=image]), button:not([type=button], [type=reset])"
USER_NAME = re.compile("user|login|mail|account", re.IGNORECASE)
LOG_IN = re.compile(r"\s*(log|sign)[- ]?(in|on)\s*", re.IGNORECASE)


@dataclass
class Form:
    """A form with a password field."""

    element: Any  # None for controls that stand in no <form>, which only a script can submit
    controls: list[Any]

    def shown(self, css: str) -> list[Any]:
        return [one for one in self.controls if one.matches(f":is({css}):not([hidden])")]

    @property
    def password(self) -> Any:
        return self.shown(PASSWORD)[0]

    @property
    def signature(self) -> frozenset[str]:
        """The fields to type in. They tell it from a form that changes a password, say."""
        fields = self.shown(f"{TEXT}, {PASSWORD}")
        return frozenset(one.attr("name") or one.attr("type") or "text" for one in fields)

    def username(self, taken: Collection[str]) -> Any:
        """Return the field for the user's name, or None. Those that --field fills are `taken`."""

        def likelihood(field: Any) -> tuple[bool, ...]:
            is_labelled = field.matches("[autocomplete~=username]")
            is_named = bool(USER_NAME.search(field.attr("name") or ""))
            return is_labelled, not self.is_after_password(field), is_named

        free = [field for field in self.shown(TEXT) if field.attr("name") not in taken]
        return max(reversed(free), key=likelihood, default=None)

    def button(self, css: str = SUBMIT) -> Any:
        """Return the button that logs in, or None."""

        def likelihood(button: Any) -> tuple[bool, ...]:
            says_so = bool(LOG_IN.fullmatch(button.text or button.attr("value") or ""))
            return self.is_after_password(button), says_so, button.matches(SUBMIT)

        return max(self.shown(css), key=likelihood, default=None)

    def is_after_password(self, control: Any) -> bool:
        return self.controls.index(control) > self.controls.index(self.password)

    def setting(self, name: str) -> str:
        """Return the form's "action" or "method", which its button may override."""
        button = self.button()
        own = None if button is None else button.attr(f"form{name}")
        return own or (self.element is not None and self.element.attr(name)) or ""

    def entries(self, typed: dict[str, str]) -> list[tuple[str, str]]:
        """Return the names and values to submit, with these in place of the form's own."""
        whole = turbohtml.parse("<form>").select("form")[0]  # form_data() sees only what is inside
        whole.extend(map(copy.deepcopy, self.controls))
        entries = whole.form_data()
        if (button := self.button()) is not None and (name := button.attr("name")):
            is_image = button.matches("[type=image]")
            point = [(f"{name}.x", "0"), (f"{name}.y", "0")]
            entries += point if is_image else [(name, button.attr("value") or "")]
        return [*(entry for entry in entries if entry[0] not in typed), *typed.items()]


def password_forms(tree: Any) -> list[Form]:
    """Return a page's forms that have a password field, the likeliest login form first."""
    by_id = {form.attr("id"): form for form in select(tree, "form[id]")}
    controls, unclosed = defaultdict(list), None
    for element in select(tree, f"form, {CONTROLS}"):
        if element.tag == "form":
            # In `<table><form><tr>` the form comes out empty, yet the controls after it are its.
            unclosed = element if element.matches(":is(table, tbody, tr) > *") else None
        elif name := element.attr("form"):
            controls[by_id.get(name)].append(element)
        else:
            around = element.closest("form")
            controls[unclosed if around is None else around].append(element)
    forms = [Form(*pair) for pair in controls.items()]
    return sorted((form for form in forms if form.shown(PASSWORD)), key=likeness_to_sign_up)


def likeness_to_sign_up(form: Form) -> tuple[int, ...]:
    is_for_new = form.password.matches("[autocomplete~=new-password]")
    is_named_so = bool(re.search("(?i)regist|sign.?up", form.setting("action")))
    return len(form.shown(PASSWORD)), is_for_new, is_named_so, len(form.shown(TEXT))
