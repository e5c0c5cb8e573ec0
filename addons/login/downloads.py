"""Notices a lost login in the add-ons' own requests, such as for an image or a file.

Their bodies are seldom read, so the form may pass for an answer. Whatever a stranger might have
got is therefore believed only once a page for members has shown that the login still holds.
"""

import crawl
from addons import Download
from addons.login.keeper import Keeper
from addons.login.visitor import OWN_REQUEST


def must_repeat(keeper: Keeper, file: Download) -> bool:
    """Return whether the request went without a login, which has been made anew since."""
    if OWN_REQUEST in file.extras or not (keeper.logins and keeper.run.is_internal(file.url)):
        return False
    keeper.end_turn(file)
    if not might_be_for_a_stranger(file):
        return False
    sign = keeper.signs.loss(file)
    if is_explained_by_a_loss(keeper, file, sign):
        with keeper.turn_of(file):
            if file.extras["login"] == keeper.logins:  # or else another worker was first
                crawl.warn(f"Logging in again: the login was lost when {file.url} was asked for.")
                keeper.log_in()
                file.extras["renewed"] = keeper.logins
            file.extras["urgent"] = True
        return True
    if sign:
        file.headers = {}  # so that it is not followed to the form
        file.end("error", f"{sign}, though logged in", "login")
    return False


def might_be_for_a_stranger(file: Download) -> bool:
    is_page = 200 <= file.status < 300 and file.is_html
    return is_page or file.status in (401, 403) or bool(file.redirect_target)


def is_explained_by_a_loss(keeper: Keeper, file: Download, sign: str) -> bool:
    with keeper.speaking:
        if (login := file.extras.setdefault("login", keeper.logins)) < keeper.logins:
            return True
        if file.extras.get("renewed") == login:  # it went alone, on a fresh login
            return False
        return not keeper.witness.confirms_login() if keeper.witness.exists() else bool(sign)
