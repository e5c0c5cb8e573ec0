# Shared by demo and test, which source it.
root=$(cd "$(dirname "$0")/.." && pwd)

# Install Debian packages, if this is root on a system with apt.
apt_install() {
    [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null || return 1
    echo "Installing $* ..." >&2
    { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"; } >/dev/null
}

# use_venv FOLDER PIP_ARGUMENTS...: make the environment if need be, install, and put it on PATH.
use_venv() {
    local folder=$root/$1
    shift
    if [ ! -x "$folder/bin/pip" ]; then
        python3 -m venv "$folder" || { apt_install python3-venv && python3 -m venv "$folder"; }
    fi
    PATH=$folder/bin:$PATH
    python -m pip install -qq --disable-pip-version-check "$@" >&2
}

ensure_chrome() {
    command -v chromedriver >/dev/null || apt_install chromium chromium-driver
}
