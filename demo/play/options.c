#include "options.h"

#include "../duel/line.h"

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
                  "  --host                 wait for another player to join the duel\n"
                  "  --join ADDRESS[:PORT]  join that host's duel\n"
                  "  --watch                join it as a spectator\n"
                  "  --bind ADDRESS[:PORT]  listen there (default: everywhere, a host on port %d)\n"
                  "  --delay MS             delay the duel's packets\n"
                  "  --loss PERCENT         lose some of them\n"
                  "  --headless             open no window\n"
                  "  --list                 list the scenes\n"
                  "  --help                 show this\n"
                  "With --headless or --rewind, --frames is %d unless given, or all of a replay.\n"
                  "In the window, H shows the keys.\n",
                  DUEL_PORT, DEFAULT_FRAMES);
}

void printScenes(FILE *out) {
    for (int i = 0; i < TAB_COUNT; i++)
        (void)fprintf(out, "%-8s %s\n", tabs[i]->name, tabs[i]->summary);
}

static bool parseScene(const Scene **scene, const char *name, FILE *errors) {
    for (int i = 0; i < TAB_COUNT; i++) {
        *scene = tabs[i];
        if (strcmp(name, tabs[i]->name) == 0) return true;
    }
    (void)fprintf(errors, "cpx-demo: there is no scene '%s'. The scenes are:\n", name);
    printScenes(errors);
    return false;
}

static bool isCount(long *count, const char *text) {
    char *end = NULL;
    errno = 0;
    *count = strtol(text, &end, 10);
    return end != text && *end == '\0' && errno == 0 && *count >= 0;
}

static bool parseCount(long *count, const char *flag, const char *text, FILE *errors) {
    if (isCount(count, text)) return true;
    (void)fprintf(errors, "cpx-demo: %s needs a whole number of frames, 0 or more, not '%s'.\n",
                  flag, text);
    return false;
}

static bool parseUpTo(long *count, int most, const char *flag, const char *text, FILE *errors) {
    if (isCount(count, text) && *count <= most) return true;
    (void)fprintf(errors, "cpx-demo: %s needs a whole number from 0 to %d, not '%s'.\n", flag, most,
                  text);
    return false;
}

static bool parsePlace(Options *options, const char *flag, const char *text, FILE *errors) {
    const bool isRemote = strcmp(flag, "--join") == 0;
    Address *address = isRemote ? &options->remote : &options->local;
    options->join |= isRemote;
    if (parseAddress(address, text, isRemote ? DUEL_PORT : UNSET) &&
        (!isRemote || (address->name[0] && address->port > 0)))
        return true;
    (void)fprintf(errors,
                  "cpx-demo: %s needs a host's name or IPv4 address, and may add a colon and "
                  "a port up to 65535; '%s' is not that.\n",
                  flag, text);
    return false;
}

static bool *switchFor(Options *options, const char *flag) {
    if (strcmp(flag, "--headless") == 0) return &options->headless;
    if (strcmp(flag, "--host") == 0) return &options->host;
    if (strcmp(flag, "--watch") == 0) return &options->watch;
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
    if (strcmp(flag, "--delay") == 0)
        return parseUpTo(&options->delay, MAX_DELAY, flag, value, errors);
    if (strcmp(flag, "--loss") == 0)
        return parseUpTo(&options->loss, MAX_LOSS, flag, value, errors);
    if (strcmp(flag, "--join") == 0 || strcmp(flag, "--bind") == 0)
        return parsePlace(options, flag, value, errors);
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

/// Why the flags do not go together, or NULL if they do.
static const char *findClash(const Options *options) {
    const bool isNetworked = options->host || options->join;
    const bool isDuel = options->scene == &duelScene;
    if (options->play && (options->record || options->open))
        return "--play goes with neither --record nor --open; choose one";
    if (options->host && options->join) return "--host and --join are for two machines; choose one";
    if (options->watch && !options->join) return "--watch goes with --join; add that";
    if (!isNetworked && (options->local.name[0] || options->local.port != UNSET))
        return "--bind goes with --host or --join; add one";
    if (!isDuel && (isNetworked || options->delay != UNSET || options->loss != UNSET))
        return "--host, --join, --delay and --loss are the duel's; leave out --scene";
    if (isDuel && (options->rewind != UNSET || options->record || options->play || options->open))
        return "the duel takes no --rewind, --record, --play or --open; leave that out";
    return NULL;
}

bool parseOptions(Options *options, int count, const char *const *arguments, FILE *errors) {
    *options = (Options){NULL, UNSET, UNSET, .local.port = UNSET, .delay = UNSET, .loss = UNSET};
    for (int i = 0; i < count; i++) {
        const char *flag = arguments[i];
        bool *setting = switchFor(options, flag);
        if (setting) {
            *setting = true;
        } else if (!parseValue(options, flag, ++i < count ? arguments[i] : "", errors)) {
            return false;
        }
    }
    const bool wantsDuel =
        options->host || options->join || options->delay != UNSET || options->loss != UNSET;
    if (!options->scene) options->scene = wantsDuel ? &duelScene : tabs[0];
    const char *clash = findClash(options);
    if (clash) (void)fprintf(errors, "cpx-demo: %s.\n", clash);
    if (options->local.port == UNSET) options->local.port = options->host ? DUEL_PORT : 0;
    return !clash;
}
