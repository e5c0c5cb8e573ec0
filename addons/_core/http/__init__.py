"""The templates' handling of HTTP, for the add-ons' client: a Chrome template has none.

The files here are copies. Edit them in threadpool/crawlparts/http, and run scripts/sync.
"""
