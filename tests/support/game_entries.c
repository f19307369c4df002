// The random game's own account of every object it has made, kept apart from the world's.
#include "game_actions.h"
#include "game_calls.h"

#include <stdlib.h>

Entry *entryNew(Game *game, cpxObject object) {
    Entry *entry = malloc(sizeof *entry);
    EXPECT(entry, "out of memory");
    const uint32_t number = 2 * ++game->state.serial;
    *entry = (Entry){{{number}, {number + 1}}, object, .next = game->entries};
    return game->entries = entry;
}

Entry *entryOf(cpDataPointer userData) {
    Label *label = userData;
    return (Entry *)(label - label->number % 2);
}

/// Compares addresses only, as the user data of an object released twice is freed memory.
static Entry **findEntry(Game *game, const void *userData) {
    Entry **link = &game->entries;
    while (*link && userData != &(*link)->labels[0] && userData != &(*link)->labels[1])
        link = &(*link)->next;
    return link;
}

static cpSpace *spaceOf(cpxObject object) {
    if (object.body) return cpBodyGetSpace(object.body);
    if (object.shape) return cpShapeGetSpace(object.shape);
    return object.constraint ? cpConstraintGetSpace(object.constraint) : NULL;
}

static bool isSameObject(cpxObject a, cpxObject b) {
    return a.kind == b.kind && a.body == b.body && a.shape == b.shape &&
           a.constraint == b.constraint && a.conveyor == b.conveyor;
}

Entry *entryNewLoaded(Game *game, cpxObject object) {
    Entry *entry = entryNew(game, object);
    bool isTheGames = false;
    for (Entry *old = entry->next; old; old = old->next) {
        if (!isSameObject(old->object, object)) continue;
        old->hasSibling = entry->hasSibling = true;
        isTheGames |= !old->handedOver;
    }
    entry->handedOver = !isTheGames;
    return entry;
}

void entryHandOver(Game *game, Entry *entry) {
    entry->handedOver = true;
    for (Entry *other = game->entries; entry->hasSibling && other; other = other->next)
        other->handedOver |= isSameObject(other->object, entry->object);
}

void entryFreeWithObject(Game *game, Entry *entry) {
    *findEntry(game, entry) = entry->next;
    for (Entry *other = game->entries; entry->hasSibling && other; other = other->next) {
        if (!isSameObject(other->object, entry->object)) continue;
        other->object = (cpxObject){.kind = entry->object.kind};
        other->handedOver = true;
    }
    if (!entry->handedOver) {
        cpConstraintFree(entry->object.constraint);
        cpShapeFree(entry->object.shape);
        cpBodyFree(entry->object.body);
    }
    free(entry);
}

static bool isInPlay(const GameState *state, cpxObject object) {
    bool found = false;
    for (int i = 0; i < ACTORS; i++) {
        found |= object.body && object.body == state->actors[i].body;
        for (int j = 0; j < PARTS; j++)
            found |= object.shape && object.shape == state->actors[i].parts[j].shape;
    }
    for (int i = 0; i < LINKS; i++)
        found |= object.constraint && object.constraint == state->links[i].joint;
    for (int i = 0; i < BELTS; i++) found |= object.conveyor && object.conveyor == state->belts[i];
    return found;
}

/// A world that hears Chipmunk's calls leaves what they added to the game, if it is alive at the
/// end.
static bool isHandedBack(const Game *game, const Entry *entry) {
    return game->closing && game->isHeard && entry->plain;
}

void onObjectEvent(cpxWorld *world, cpxObjectEvent event, cpxObject object, void *data) {
    (void)world;
    Game *game = data;
    if (onDebrisEvent(game, event, object)) return;
    Entry *entry = *findEntry(game, object.userData);
    GAME_EXPECT(game, entry, "event %d is for an object of kind %d that is released or unknown",
                event, object.kind);
    if (!isSameObject(object, entry->object)) {
        GAME_EXPECT(game,
                    event == CPX_OBJECT_RELEASED && entry->hasSibling && !object.isGameOwned &&
                        object.kind == entry->object.kind && !spaceOf(object) &&
                        !isInPlay(&game->state, object),
                    "event %d has the user data of another object", event);
        *findEntry(game, entry) = entry->next;
        free(entry);
        return;
    }
    if (event == CPX_OBJECT_RELEASED) {
        GAME_EXPECT(game, game->closing || !isInPlay(&game->state, object),
                    "an object of kind %d was released while in play", object.kind);
        if (isHandedBack(game, entry) && object.isGameOwned) entry->handedOver = false;
        // One that is the game's and still in the space is freed once the world has gone.
        if (entry->handedOver || !spaceOf(object)) entryFreeWithObject(game, entry);
    } else if (!object.conveyor) {
        GAME_EXPECT(game, (event == CPX_OBJECT_RETURNED) == (spaceOf(object) != NULL),
                    "event %d is the wrong way round for an object of kind %d", event, object.kind);
    }
}

static void freeEntriesOfKind(Game *game, cpxObjectKind kind) {
    for (Entry *entry = game->entries, *next; entry; entry = next) {
        next = entry->next;
        const cpxObject object = entry->object;
        if (object.kind != kind) continue;
        if (spaceOf(object)) {
            if (object.constraint) cpSpaceRemoveConstraint(game->rig.space, object.constraint);
            if (object.shape) cpSpaceRemoveShape(game->rig.space, object.shape);
            if (object.body) cpSpaceRemoveBody(game->rig.space, object.body);
        }
        entryFreeWithObject(game, entry);
    }
}

void freeRemainingEntries(Game *game) {
    for (Entry *entry = game->entries; entry; entry = entry->next) {
        EXPECT(!entry->handedOver || (isHandedBack(game, entry) && spaceOf(entry->object)),
               "seed %d: an object of kind %d was never released", (int)game->seed,
               entry->object.kind);
        entry->handedOver = false;
    }
    freeEntriesOfKind(game, CPX_OBJECT_CONSTRAINT);
    freeEntriesOfKind(game, CPX_OBJECT_SHAPE);
    freeEntriesOfKind(game, CPX_OBJECT_BODY);
}
