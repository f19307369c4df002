# Writes each C block of a page to `directory`/line-N.c, and prints those paths without the .c.
/^ *```/ { file = "" }
file { print > file }
/^ *```c *$/ {
    print directory "/line-" FNR
    file = directory "/line-" FNR ".c"
    printf "#line %d \"%s\"\n", FNR + 1, FILENAME > file
}
