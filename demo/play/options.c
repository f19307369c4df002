#include "options.h"

#include <errno.h>
#include <string.h>

void printUsage(FILE *out) {
    (void)fprintf(out,
                  "Usage: cpx-demo [flags]\n"
                  "  --scene NAME           start in this scene (default: factory)\n"
                  "  --frames N             play N frames, then quit\n"
                  "  --rewind N             rewind N frames after those\n"
                  "  --screenshot FILE.bmp  save the last picture\n"
                  "  --record FILE          record a replay\n"
                  "  --play FILE            play a replay of the demo's\n"
                  "  --open FILE            show and run any game's save\n"
                  "  --headless             open no window\n"
                  "  --list                 list the scenes\n"
                  "  --help                 show this\n"
                  "With --headless or --rewind, --frames is %d unless given, or all of a replay.\n"
                  "In the window, H shows the keys.\n",
                  DEFAULT_FRAMES);
}

void printScenes(FILE *out) {
    for (int i = 0; i < SCENE_COUNT; i++)
        (void)fprintf(out, "%-8s %s\n", scenes[i]->name, scenes[i]->summary);
}

static bool parseScene(const Scene **scene, const char *name, FILE *errors) {
    for (int i = 0; i < SCENE_COUNT; i++) {
        *scene = scenes[i];
        if (strcmp(name, scenes[i]->name) == 0) return true;
    }
    (void)fprintf(errors, "cpx-demo: there is no scene '%s'. The scenes are:\n", name);
    printScenes(errors);
    return false;
}

static bool parseCount(long *count, const char *flag, const char *text, FILE *errors) {
    char *end = NULL;
    errno = 0;
    *count = strtol(text, &end, 10);
    if (end != text && *end == '\0' && errno == 0 && *count >= 0) return true;
    (void)fprintf(errors, "cpx-demo: %s needs a whole number of frames, 0 or more, not '%s'.\n",
                  flag, text);
    return false;
}

static bool *switchFor(Options *options, const char *flag) {
    if (strcmp(flag, "--headless") == 0) return &options->headless;
    if (strcmp(flag, "--list") == 0) return &options->list;
    if (strcmp(flag, "--help") == 0) return &options->help;
    return NULL;
}

static const char **pathFor(Options *options, const char *flag) {
    if (strcmp(flag, "--screenshot") == 0) return &options->screenshot;
    if (strcmp(flag, "--record") == 0) return &options->record;
    if (strcmp(flag, "--play") == 0) return &options->play;
    if (strcmp(flag, "--open") == 0) return &options->open;
    return NULL;
}

static bool parseValue(Options *options, const char *flag, const char *value, FILE *errors) {
    if (strcmp(flag, "--scene") == 0) return parseScene(&options->scene, value, errors);
    if (strcmp(flag, "--frames") == 0) return parseCount(&options->frames, flag, value, errors);
    if (strcmp(flag, "--rewind") == 0) return parseCount(&options->rewind, flag, value, errors);
    const char **path = pathFor(options, flag);
    if (path) {
        *path = value;
        if (value[0] != '\0' && strncmp(value, "--", 2) != 0) return true;
        (void)fprintf(errors, "cpx-demo: %s needs a file name after it.\n", flag);
        return false;
    }
    (void)fprintf(errors, "cpx-demo: there is no flag '%s'.\n", flag);
    printUsage(errors);
    return false;
}

bool parseOptions(Options *options, int count, const char *const *arguments, FILE *errors) {
    *options = (Options){scenes[0], UNSET, UNSET, .screenshot = NULL};
    for (int i = 0; i < count; i++) {
        const char *flag = arguments[i];
        bool *setting = switchFor(options, flag);
        if (setting) {
            *setting = true;
        } else if (!parseValue(options, flag, ++i < count ? arguments[i] : "", errors)) {
            return false;
        }
    }
    if (!options->play || !(options->record || options->open)) return true;
    (void)fputs("cpx-demo: --play goes with neither --record nor --open; choose one.\n", errors);
    return false;
}
