# shellcheck shell=bash
# Installs the outside tools that the tests use.

# need COMMAND:PACKAGE...: installs the Debian package of each command that is missing.
need() {
    local pair packages=() as_root=()
    for pair in "$@"; do
        command -v "${pair%%:*}" >/dev/null || packages+=("${pair#*:}")
    done
    [ ${#packages[@]} -gt 0 ] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Install these with your package manager, then run this again: ${packages[*]}" >&2
        return 1
    fi
    echo "Installing ${packages[*]}"
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
}
