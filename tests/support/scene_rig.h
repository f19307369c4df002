// Plays the demo's scenes with no window, and reads what a player would see.
#ifndef TESTS_SCENE_RIG_H
#define TESTS_SCENE_RIG_H

#include "../../demo/play/panel.h"
#include "../../demo/play/player.h"
#include "rig.h"

enum { MAX_SEEN = 2048 };

Session *openScene(const Scene *scene);
void playSteps(Session *session, int count);
void playRewind(Session *session, int count);
void tapKey(Session *session, Key key);
cpxFrame frameOf(const Session *session);
uint64_t hashOf(const Session *session);

/// The scene as the other suites' rig, for their checks.
Rig rigOf(const Session *session);

/// What the scene shows now. The next call overwrites it.
const Display *shown(const Session *session);

#define EXPECT_WORDS(text, words) EXPECT(strstr(text, words), "\"%s\" lacks \"%s\"", text, words)

typedef struct Seen {
    int count;
    cpShape *shapes[MAX_SEEN];
} Seen;

/// The shapes of the dynamic bodies that are centred in `area`. The next call overwrites them.
const Seen *cargoIn(const Session *session, cpBB area);
const Seen *allCargo(const Session *session);
cpVect placeOf(const cpShape *shape);

/// The scene's belts in the order it built them.
cpxConveyor *beltAt(const Session *session, int index);

/// Whether the factory's last step made a parcel.
bool parcelJustCame(const Session *session);

#endif
