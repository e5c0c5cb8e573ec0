"""Logs in, and decides what to do when the login seems to be lost."""

import math
import threading
import time
from typing import TYPE_CHECKING, NoReturn

import crawl
from addons import Page, Postpone
from addons._lib.logged_in import give_up
from addons.login.signs import Signs
from addons.login.visitor import Account, Failure, Visitor

if TYPE_CHECKING:
    from addons import Run

MAX_REFUSALS = 10  # pages in a row that the login does not open
NAP = 0.02  # seconds


class Keeper:
    def __init__(self, run: "Run", visitor: Visitor, account: Account, signs: Signs) -> None:
        self.run, self.args = run, run.options
        self.visitor, self.account, self.signs = visitor, account, signs
        self.lock = threading.Lock()  # one worker at a time deals with a loss
        self.logins = 0
        self.message = ""  # what the site said to the last one
        self.closed_until = 0.0  # till then only urgent requests go
        self.good_url = ""  # of the last page that came through
        self.refusals = 0  # since then
        self.has_refused = False  # whether any page stayed closed to this login
        self.has_ended = False

    def begin(self) -> None:
        with self.lock:
            self.check_running()
            if not self.logins:
                self.log_in()

    def log_in(self) -> None:
        try:
            attempt = self.visitor.log_in(self.args.login_url, self.account)
        except Failure as failure:
            self.fail(f"Login failed: {failure}.")
        if attempt:
            self.signs.learn(attempt)
            self.message = attempt.message(self.account)
            if refusal := self.signs.refusal(attempt):
                self.fail(f"Login failed: {refusal}.", self.message)
        elif not self.logins:  # later it means that the site still knows us
            advice = "" if crawl.HAS_BROWSER else " If a script builds it, use a Chrome template."
            self.fail(f"Login failed: --login-url has no form with a password field.{advice}")
        self.logins += 1
        self.has_refused = False

    def came_through(self, page: Page) -> None:
        self.good_url, self.refusals = page.url, 0

    def recover(self, page: Page) -> None:
        """Have a page that was turned away start over, or let its error stand, or end the run."""
        with self.lock:
            self.check_running()
            if page.extras.get("login", self.logins) < self.logins:
                self.repeat(page)  # another worker has logged in since it was asked for
                return
            is_fresh = page.extras.get("renewed") == self.logins or not self.good_url
            if (is_fresh or self.has_refused) and self.is_logged_in():
                self.refuse(page)
            elif is_fresh:
                problem = f"Logging in did not help: {page.first_url} {page.note}."
                self.fail(problem, "" if self.good_url else self.message)
            else:
                self.renew(page)

    def is_logged_in(self) -> bool:
        """Ask for a page that came through before."""
        return not self.signs.loss(self.visitor.visit(self.good_url or self.args.start_url))

    def refuse(self, page: Page) -> None:
        """The page is not for this account. Its error goes to the URL that was linked."""
        self.has_refused, self.refusals = True, self.refusals + 1
        if self.refusals >= MAX_REFUSALS:
            problem = f"Logging in did not help for {MAX_REFUSALS} pages in a row"
            self.fail(f"{problem}: {page.first_url} {page.note}.")
        status, note = page.hops[0][1] if page.hops else page.status, page.note
        page.reset()
        page.status = status
        page.end("error", f"{note}, though logged in", "login")

    def renew(self, page: Page) -> None:
        """Log in again while no other request is made: a late answer could undo the cookie."""
        crawl.warn(f"Logging in again: {page.first_url} {page.note}.")
        self.closed_until = math.inf
        while self.run.in_flight:
            self.check_running()
            time.sleep(NAP)
        self.log_in()
        self.repeat(page)
        # It goes first and alone, so that its answer shows whether the login has helped.
        page.extras |= {"urgent": True, "renewed": self.logins}
        self.closed_until = self.run.clock() + self.run.gap(page) + self.args.timeout

    def repeat(self, page: Page) -> None:
        page.reset()
        page.extras["login"] = self.logins

    def check_running(self) -> None:
        if self.run.stopped or self.has_ended:
            raise Postpone(self.run.stopped or "interrupted")

    def fail(self, problem: str, message: str = "") -> NoReturn:
        give_up(self.run, f"{problem} The site says: {message}" if message else problem)
