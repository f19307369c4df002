# Sums `gcov --stdout` by file. A line counts once, however many copies of it were compiled.
BEGIN { FS = ":" }
$3 == "Source" && $2 + 0 == 0 { file = $4 }
file ~ /^chipmunk_ext\// && $2 + 0 > 0 && $1 ~ /[0-9#]/ {
    ran[file ":" $2 + 0] += $1 + 0
}
END {
    for (line in ran) {
        split(line, place)
        lines[place[1]]++
        total++
        if (!ran[line]) { missed[place[1]]++; totalMissed++ }
    }
    for (file in missed) printf "%-46s %4d of %4d lines not run\n", file, missed[file], lines[file] | "sort"
    close("sort")
    printf "Line coverage: %.1f%% of %d lines. %s marks the rest with #####.\n",
           100 * (total - totalMissed) / total, total, FILENAME
}
