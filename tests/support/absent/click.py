raise ImportError("hidden from the scripts: see Crawler.start")
