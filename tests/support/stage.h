// Plays a scripted scene twice: straight through with no history, and again with rewinds.
#ifndef TESTS_STAGE_H
#define TESTS_STAGE_H

#include "reading.h"
#include "rig.h"

enum { STAGE_FRAMES = 240, STAGE_BODIES = 12 };

typedef struct Stage Stage;

typedef struct Script {
    void (*setUp)(Stage *stage);
    void (*beforeStep)(Stage *stage, cpxFrame frame); ///< May be NULL, as may the next.
    void (*afterStep)(Stage *stage, cpxFrame frame);
    int length; ///< At most STAGE_FRAMES.
    int variant;
} Script;

struct Stage {
    Rig rig;
    Script script;
    struct {
        cpBody *bodies[STAGE_BODIES];
        cpShape *floor;
        cpConstraint *joint;
        uint64_t log; ///< Whatever the script folds in is compared too.
    } state;          ///< Rewinds.
    Reading straight[STAGE_FRAMES + 1];
};

/// Plays the script with no history, then leaves it set up anew, with frame 0 recorded. All user
/// data must be Labels.
Stage *stageNew(Script script);
void stageFree(Stage *stage);

Reading stageRead(const Stage *stage);

/// Both fail at the first frame that differs from the straight run.
void stagePlayTo(Stage *stage, cpxFrame frame);
void stageSeek(Stage *stage, cpxFrame frame);

/// Plays to the end, then does so again from every frame in turn.
void expectReplaysFromEveryFrame(Stage *stage);

#endif
