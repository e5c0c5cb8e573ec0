"""What the peers scrape, straight from lxml, and printed as the templates print it."""

import json


def print_fields(url, root):
    headings = ["".join(tag.itertext()) for tag in root.iter("h1", "h2", "h3")]
    data = {"title": root.findtext(".//title"), "headings": headings}
    print(f"visit {url}\n  {json.dumps(data)}")
