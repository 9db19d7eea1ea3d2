#!/usr/bin/env bash
# Fails if a folder includes one that it must not depend on.
set -euo pipefail

declare -A allowed=(
    [base]=""
    [profile]="base"
    [sampler]="base profile"
    [symbolize]="base profile"
    [tma]="base"
    [store]="base profile"
    [measure]="base profile sampler symbolize tma store"
    [report]="base profile tma symbolize"
    [mcp]="base profile sampler symbolize tma store measure report"
    [cli]="base profile sampler symbolize tma store measure report mcp"
    [bench]="base profile sampler tma"
)
folders=$(IFS='|' && echo "${!allowed[*]}")
status=0
for folder in "${!allowed[@]}"; do
    [[ -d $folder ]] || continue
    permitted="$folder ${allowed[$folder]:-$folder}"
    # bench/self measures hotprof, and may reach into any of it.
    if grep -rnE --include='*.[ch]' --exclude-dir=self "^#include \"($folders)/" "$folder" |
        grep -vE "#include \"(${permitted// /|})/"; then
        echo "$folder/ may include only: ${allowed[$folder]:-itself}" >&2
        status=1
    fi
done
exit $status
