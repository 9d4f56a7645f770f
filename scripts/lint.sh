#!/bin/sh
# Formatting and static checks. The argument is a build folder configured with the unit tests.
set -eu

sources() { git ls-files --cached --others --exclude-standard "$@"; }

sources '*.c' '*.h' '*.cpp' '*.cu' | xargs clang-format --dry-run --Werror
ruff check .
ruff format --check .
sources '*.c' '*.cpp' |
    xargs -P "$(nproc)" -n 8 clang-tidy --quiet --extra-arg=-fno-caret-diagnostics -p "$1"
