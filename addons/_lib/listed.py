"""The store's topics under which `sitemap` notes what it read, for add-ons that want to know."""

LISTED = "sitemap listed"  # a page's URL: the sitemap that lists it
READ = "sitemap read"  # a sitemap's URL: True, once all its pages are noted
PROGRESS, IS_WHOLE = "sitemap progress", "is whole"  # a topic and its key: whether none was missed
