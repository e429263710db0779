#!/bin/sh
# Sets npuviz up in the checkout's .venv, if that is not done yet, and starts it.
#
#   sh resources/start.sh tiled_matmul    open the window; any arguments go to npuviz
#   sh resources/start.sh --test          run the tests; further arguments go to pytest
set -eu

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd -P)
venv=$root/.venv
python=$venv/bin/python
stamp=$venv/npuviz-installed

qt_libraries="libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 libxkbcommon-x11-0 libx11-xcb1
    libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0
    libxcb-xkb1 libwayland-cursor0 libwayland-egl1"
fonts="fonts-inter fonts-jetbrains-mono fonts-dejavu-core"

# Standard output belongs to npuviz, whose --json must be alone there.
say() { printf 'npuviz: %s\n' "$*" >&2; }
fail() { say "$*"; exit 2; }
has() { command -v "$1" >/dev/null 2>&1; }

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif [ -t 0 ]; then
        has sudo && sudo "$@"
    else
        has sudo && sudo -n "$@"
    fi
}

# Installs those of the named Debian packages that are missing. Does nothing on other systems.
apt_lists_are_fresh=false
debian_packages() {
    has apt-get && has dpkg-query || return 0
    installed=$(dpkg-query -W -f '${db:Status-Abbrev}${Package} ')
    missing=
    for package in "$@"; do
        case $installed in
            *"i $package "* | *"i ${package}t64 "*) ;;
            *) missing="$missing $package" ;;
        esac
    done
    [ -n "$missing" ] || return 0
    say "installing system packages:$missing"
    $apt_lists_are_fresh || as_root apt-get -qq update >&2 || true
    apt_lists_are_fresh=true
    # shellcheck disable=SC2086
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install $missing >/dev/null ||
        say "could not install them, and will go on without. To add them: sudo apt-get install$missing"
}

# Prints the first Python that can run the given statement.
python_that_runs() {
    for candidate in python3.13 python3.12 python3.11 python3 python3.14 python; do
        if "$candidate" -I -c "$1" >/dev/null 2>&1; then
            echo "$candidate"
            return 0
        fi
    done
    return 1
}

new_enough='import sys; assert sys.version_info >= (3, 11)'
python_for_venv() { python_that_runs "$new_enough; import ensurepip, venv"; }

uv=
find_uv() {
    for candidate in uv "$root/.tools/bin/uv"; do
        if has "$candidate"; then
            uv=$candidate
            return 0
        fi
    done
    return 1
}

# uv needs no venv module, and downloads a Python where the machine's is too old.
fetch_uv() {
    any_python=$(python_that_runs 'import sys; assert sys.version_info >= (3,)') &&
        "$any_python" -m pip install -qq --upgrade --target "$root/.tools" uv >&2 &&
        find_uv
}

create_venv() {
    if ! find_uv && ! python_for_venv >/dev/null && ! fetch_uv 2>/dev/null; then
        debian_packages python3 python3-venv python3-pip
        python_for_venv >/dev/null || fetch_uv ||
            fail "found neither Python 3.11 or later with its venv module, nor pip, nor uv. Install one, and run this again."
    fi
    if [ -n "$uv" ]; then
        "$uv" venv --quiet --no-project --allow-existing --python "$(python_that_runs "$new_enough" || echo 3.12)" "$venv"
    else
        "$(python_for_venv)" -I -m venv --clear "$venv"
    fi || fail "could not create $venv"
}

pip_install() {
    if find_uv; then
        "$uv" pip install --quiet --python "$python" "$@"
    else
        "$python" -I -m pip install -qq --disable-pip-version-check --no-compile "$@"
    fi
}

set_up() {
    say "setting up in $venv; this happens once, and takes a minute or two"
    # shellcheck disable=SC2086
    debian_packages $qt_libraries
    # shellcheck disable=SC2086
    debian_packages $fonts
    { "$python" -I -c "$new_enough" && { find_uv || "$python" -I -c 'import pip'; }; } 2>/dev/null || create_venv
    (
        cd "$root" &&
            pip_install --require-hashes -r requirements.lock &&
            pip_install --no-deps --no-build-isolation -e .
    ) || fail "could not install the Python packages; the reason is above. Run this again to retry."
    # Where Python is told not to write bytecode, every start would otherwise compile all of this again.
    "$python" -I -m compileall -qq -j 0 -x /tests/ "$venv/lib" "$root/npuviz" "$root/simulator" || true
    echo "$wanted" >"$stamp"
}

wanted="$(cat "$root/requirements.lock" "$root/pyproject.toml" | cksum) $root"
if [ ! -x "$python" ] || [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
    set_up >&2
else
    # shellcheck disable=SC2086
    case ${1-} in
        run | test | list | --version | --help | -h) ;;
        *) debian_packages $qt_libraries ;;
    esac
fi

case ${1-} in
    --test)
        shift
        cd "$root"
        exec "$python" -m pytest -n auto --maxprocesses 8 --dist loadfile "$@"
        ;;
    run | test | list | shot | export | diff | --version | --help | -h) ;;
    *)
        if [ "$(uname)" != Darwin ] && [ -z "${DISPLAY-}${WAYLAND_DISPLAY-}${QT_QPA_PLATFORM-}" ]; then
            say "there is no display, so here is a picture of the window instead"
            [ $# -gt 0 ] || set -- vector_add
            set -- shot "$@" -o npuviz-shot.png
        fi
        ;;
esac
exec "$python" -P -m npuviz "$@"
