"""The fine print of crawl.py, one job to a file. Edit it freely, or replace it to take a fix.

page       one URL and what came of it          console     printing a site's text safely
reading    from an answer to links and data     hints       why a crawl got no further
reader     the parts that add-ons may replace   options     reading and checking the flags
urls       URLs, as a browser resolves them     addon_host  finding the addons folder
markup     the hrefs in a page                  running     setting a run up, and ending it
encodings  from bytes to text                   signals     Ctrl-C and SIGTERM
script     what is used of crawl.py             locate      how crawl.py finds this folder
posts      a POST, and its key                  released    `crawl.resolve` and the like
soups      page.soup, and what it costs

What fetches the pages is in the subfolder.
"""
