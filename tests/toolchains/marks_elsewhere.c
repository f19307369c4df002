// Marked variables in a file that does not call cpxDropinStart.
#include "marks.h"

CPX_STATE int elsewhere = 100;
CPX_STATE static double hidden;

int countElsewhere(void) {
    return ++elsewhere + (int)++hidden;
}
