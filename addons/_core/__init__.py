"""The add-on host: it loads add-ons, and runs a crawl through their hooks. Private."""
