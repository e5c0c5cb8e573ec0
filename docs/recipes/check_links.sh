#!/bin/sh
# Fail the build if a built site has a broken link. Usage: sh check_links.sh SITE_FOLDER [PORT]
set -eu
port=${2:-8000}

python -m http.server "$port" --bind 127.0.0.1 --directory "$1" >/dev/null 2>&1 &
server=$!
trap 'kill $server' EXIT

# retry also covers the moment that the server needs to start.
python crawl.py "http://127.0.0.1:$port/" --with retry,check,report --fail-on-broken
