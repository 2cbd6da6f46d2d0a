#!/bin/sh
# Installs Dhee into an environment of its own, and mounts it. Run it again to upgrade.
set -eu

usage() {
    echo "usage: ./install.sh [--no-agents]"
    echo "Installs the FUSE packages (through sudo, if any is missing), installs Dhee, mounts ~/dhee,"
    echo "and wires the coding agents that it finds, unless given --no-agents."
    echo "PYTHON names the Python to use; it must be 3.11 or newer."
}

agents=yes
for argument in "$@"; do
    case $argument in
        --no-agents) agents= ;;
        -h | --help) usage; exit 0 ;;
        *) echo "install.sh: unknown argument $argument" >&2; usage >&2; exit 2 ;;
    esac
done

source=$(cd "$(dirname "$0")" && pwd -P)
environment=${XDG_DATA_HOME:-$HOME/.local/share}/dhee-venv
commands=$HOME/.local/bin

have() { command -v "$1" >/dev/null 2>&1; }
fail() { echo "install.sh: $1" >&2; exit 1; }

find_python() {
    # onnxruntime is built for a new Python some time after it is out, so one that is known to work comes first.
    for newest in 14 99; do
        for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11}; do
            "$python" -c "import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, $newest))" 2>/dev/null && return
        done
    done
    fail "Dhee needs Python 3.11 or newer; install one, or name it with PYTHON=/path/to/python"
}

can_build() {
    have fusermount3 && have cc && have pkg-config && pkg-config --exists fuse3 &&
        "$python" -c 'import ensurepip, os, sys, sysconfig as s
sys.exit(not os.path.exists(s.get_path("include") + "/Python.h"))' 2>/dev/null
}

install_packages() {
    refresh=
    if have apt-get; then
        refresh="apt-get update -qq"
        install="apt-get install -y -qq fuse3 libfuse3-dev pkg-config gcc python3-dev python3-venv"
    elif have dnf; then install="dnf install -y fuse3 fuse3-devel pkgconf gcc python3-devel"
    elif have pacman; then install="pacman -S --needed --noconfirm fuse3 pkgconf gcc"
    elif have zypper; then install="zypper install -y fuse3 fuse3-devel pkg-config gcc python3-devel"
    elif have apk; then install="apk add fuse3 fuse3-dev pkgconf build-base python3-dev"
    else
        echo "No known package manager: the mount needs FUSE 3 with its headers, pkg-config and a C compiler."
        return
    fi
    sudo=
    [ "$(id -u)" = 0 ] || sudo="sudo "
    echo "The mount needs system packages. About to run: $sudo$install"
    [ -z "$refresh" ] || $sudo$refresh || true
    $sudo$install || echo "The packages could not be installed; going on without them."
}

install_dhee() {
    echo "Installing Dhee into $environment"
    # A daemon of the code that is about to be replaced must not go on running.
    [ ! -x "$environment/bin/dhee" ] || "$environment/bin/dhee" daemon stop >/dev/null 2>&1 || true
    "$environment/bin/python" -m pip --version >/dev/null 2>&1 || "$python" -m venv --clear "$environment" ||
        fail "$python cannot make a virtual environment; on Debian and Ubuntu, install python3-venv"
    pip() { "$environment/bin/python" -m pip install --quiet --disable-pip-version-check "$@"; }
    if [ "$(uname -s)" != Linux ] || ! can_build || ! pip "$source[anthropic,openai,mount]"; then
        pip "$source[anthropic,openai]" || fail "pip could not install Dhee; its reason is above"
    fi
}

link_commands() {
    mkdir -p "$commands"
    for target in "$environment"/bin/dhee*; do
        link=$commands/${target##*/}
        if { [ -e "$link" ] || [ -L "$link" ]; } && [ "$(readlink "$link" || true)" != "$target" ]; then
            kept=$link.replaced-$(date +%Y%m%d%H%M%S)
            mv "$link" "$kept"
            echo "Kept the earlier $link as $kept"
        fi
        ln -sf "$target" "$link"
    done
    if [ "$(command -v dhee || true)" != "$commands/dhee" ]; then
        echo "To run it as \`dhee\`, put its folder first on your PATH: export PATH=\"$commands:\$PATH\""
    fi
}

mount_tree() {
    set --
    if [ "$source" = "$(cd "$HOME/dhee" 2>/dev/null && pwd -P)" ]; then
        echo "This clone is itself ~/dhee, so the tree goes to ~/dhee-fs."
        set -- "$HOME/dhee-fs"
    fi
    if ! "$environment/bin/dhee" mount "$@"; then
        "$environment/bin/dhee" shell true || fail "Dhee was installed, but does not run"
        echo "Dhee is installed without the mount, for the reason above. \`dhee shell\` gives the same tree."
    fi
}

find_python
if [ "$(uname -s)" = Linux ] && ! can_build; then install_packages; fi
install_dhee
link_commands
mount_tree
if [ -n "$agents" ]; then
    "$environment/bin/dhee" install || echo "Some agents' settings were left alone; \`dhee harness status\` says which."
fi
