# shellcheck shell=bash
# Aligns the tab-separated cells on stdin three spaces apart, as kubectl and talosctl do.
align() {
  awk -F '\t' '
    { for (c = 1; c <= NF; c++) { cell[NR, c] = $c; if (length($c) > width[c]) width[c] = length($c) } }
    END {
      for (r = 1; r <= NR; r++) {
        line = ""
        for (c = 1; c in width; c++) line = line sprintf("%-" width[c] + 3 "s", cell[r, c])
        sub(/ +$/, "", line)
        print line
      }
    }'
}

row() { local IFS=$'\t' && echo "$*"; }
