# shellcheck shell=bash
# Stands in for `show -json`, without the time that Node takes to start.
head -n 1 "${*: -1}"
