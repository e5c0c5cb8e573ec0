<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0"><channel><title>Hedgerow Seeds</title></channel></rss>
