// Belts in a save: their feature's functions for it.
#ifndef CPX_BELT_ROWS_H
#define CPX_BELT_ROWS_H

#include "belts.h"

void cpxIntroduceBelts(cpxFeature *feature, cpxSaving *saving);
void cpxSaveBelts(cpxFeature *feature, cpxSaving *saving);
void cpxPrepareBelts(cpxFeature *feature, cpxLoading *loading);
void cpxAbandonBelts(cpxFeature *feature);
void cpxLoadBelts(cpxFeature *feature);

#endif
