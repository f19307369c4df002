// The random game's blocks in a heap. A load moves them, so play depends on no address.
#include "game_actions.h"

static void allocateNote(Game *game, Note *note, size_t size) {
    *note = (Note){cpxHeapRealloc(game->heap, note->bytes, size), size};
    GAME_EXPECT(game, note->bytes, "%s", cpxGetError());
}

static void freeNote(Game *game, Note *note) {
    cpxHeapDealloc(game->heap, note->bytes);
    *note = (Note){0};
}

static void foldNote(uint64_t *digest, const Note *note) {
    uint64_t sum = note->size;
    for (size_t i = 0; i < note->size; i++) sum += note->bytes[i] * (i + 1);
    foldWord(digest, sum);
}

/// Most sizes are one of a few, so that blocks share pages which then lie untouched for a while.
static void rewriteNote(Game *game, Note *note) {
    static const size_t sizes[] = {0, 40, 40, 100, 100, 300, 300, 700};
    allocateNote(game, note, roll(game, 8) ? sizes[roll(game, 8)] : (size_t)roll(game, 9000));
    foldNote(&game->state.random, note);
    if (note->size) memset(note->bytes, 1 + roll(game, 255), note->size);
}

void addNotes(Game *game) {
    game->heap = cpxHeapNew();
    GAME_EXPECT(game, game->heap, "%s", cpxGetError());
    for (int i = 0; i < NOTES; i++) {
        // Half of them are older than the heap's arrival.
        if (i == NOTES / 2) GAME_OK(game, cpxWorldAddHeap(game->rig.world, game->heap));
        rewriteNote(game, &game->state.notes[i]);
    }
}

bool resizeNote(Game *game, Place place) {
    (void)place;
    rewriteNote(game, &game->state.notes[roll(game, NOTES)]);
    return true;
}

bool editNote(Game *game, Place place) {
    (void)place;
    const Note *note = &game->state.notes[roll(game, NOTES)];
    if (!note->size) return false;
    foldNote(&game->state.random, note);
    note->bytes[roll(game, (int)note->size)]++;
    return true;
}

bool dropNote(Game *game, Place place) {
    (void)place;
    Note *note = &game->state.notes[roll(game, NOTES)];
    if (!note->bytes) return false;
    foldNote(&game->state.random, note);
    freeNote(game, note);
    return true;
}

void readNotes(const Game *game, uint64_t *digest) {
    for (int i = 0; i < NOTES; i++) foldNote(digest, &game->state.notes[i]);
}

void describeNotes(cpxArchive *archive, Game *game) {
    for (Note *note = game->state.notes; note < game->state.notes + NOTES; note++) {
        const int64_t size = cpxArchiveInt(archive, "size", note->bytes ? (int64_t)note->size : -1);
        if (cpxArchiveIsLoading(archive)) {
            freeNote(game, note);
            if (size >= 0) allocateNote(game, note, (size_t)size);
        }
        if (size > 0) cpxArchiveBytes(archive, "note", note->bytes, note->size);
    }
}
