#!/bin/sh
# Puts Descent Lab, where it now lies, in this user's applications menu.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/descentlab.desktop"
    printf 'Exec="%s/descentlab" %%f\nIcon=%s/descentlab.svg\n' "$here" "$here"
} > "$menu/descentlab.desktop"
echo "Added $menu/descentlab.desktop"
