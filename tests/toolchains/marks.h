// What marks_elsewhere.c has.
#ifndef TESTS_MARKS_H
#define TESTS_MARKS_H

#include <chipmunk_ext/dropin.h>

extern int elsewhere;
int countElsewhere(void);

#endif
