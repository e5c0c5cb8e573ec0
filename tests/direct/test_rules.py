"""Rules that are plain functions."""

import importlib
from pathlib import PurePosixPath, PureWindowsPath

import pytest

ACTIONS = """
/wp-admin/post.php?post=7&action=trash&_wpnonce=1a2b /edit.php?_wpnonce=1 /x?csrfmiddlewaretoken=1
/x?_token=1 /x?authenticity_token=1 /x?ajaxNonce=1 /logout /accounts/logout/ /Log-Out
/users/sign_out
/logout.php /Account/LogOff.aspx /admin/shop/item/3/delete/ /delete.php?id=3 /x?do=remove
/x?delete=7
/index.php?route=account/logout /x?action=delete_selected /%64elete /unsubscribe;jsessionid=1
""".split()
PAGES = """
/docs/sql-delete.html /docs/delete.html /how-to-delete-a-post /deleted /blog/trash-talk /catalogout
/x?q=how+to+delete /x?annonce=3 /x?page_token=a /x?pageToken=a /login /admin/shop/item/3/change/
""".split()


@pytest.fixture
def lib(simulate):
    simulate("--with=access")
    return lambda name: importlib.import_module(f"addons._lib.{name}")


def test_links_that_are_actions(lib):
    found = [path for path in ACTIONS + PAGES if lib("actions").is_action(f"http://a.test{path}")]
    assert found == ACTIONS


def test_a_sqlite_uri_has_no_host(lib):
    uri_of = lib("database").uri_of
    assert uri_of(PureWindowsPath(r"\\server\share\a.db")) == "file:////server/share/a.db"
    assert uri_of(PureWindowsPath(r"C:\a b\c.db")) == "file:///C:/a%20b/c.db"
    assert uri_of(PurePosixPath("/a/b?#.db")) == "file:///a/b%3F%23.db"
