#!/usr/bin/env bash
# Lints and type-checks all JavaScript: .js files run in the HTML page, and .mjs files in Node.
set -euo pipefail

tools=.ci/js/node_modules
if [[ ! $tools/.package-lock.json -nt .ci/js/package-lock.json ]]; then
    npm ci --prefix .ci/js --silent --no-audit --no-fund --ignore-scripts
fi
tests/browser/install.sh

mapfile -t page < <(git ls-files --cached --others --exclude-standard '*.js')
mapfile -t node < <(git ls-files --cached --others --exclude-standard '*.mjs')
"$tools/.bin/eslint" --max-warnings 0 --config .ci/js/eslint.config.mjs "${page[@]}" "${node[@]}"
# With --write in place of --check, this reformats them.
"$tools/.bin/prettier" --log-level warn --print-width 100 --tab-width 4 --check \
    report/html/page/*.{css,ts} "${page[@]}" {tests/browser,bench/self}/*.mjs

check_types() {
    "$tools/.bin/tsc" --noEmit --allowJs --checkJs --strict --skipLibCheck --target es2022 "$@"
}
check_types --lib es2022,dom,dom.iterable report/html/page/types.d.ts "${page[@]}"
# The browser tests' cases are only linted.
mapfile -t typed < <(printf '%s\n' "${node[@]}" | grep -v '^tests/browser/')
check_types --lib es2023,dom,dom.iterable --typeRoots "$tools/@types" --types node \
    --module nodenext "${typed[@]}"
