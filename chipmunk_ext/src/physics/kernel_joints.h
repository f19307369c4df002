// The second half of kernel.h: Chipmunk's joints on vectors, with Chipmunk's sums in its order. All
// the joints of a packet are of one family.

/// cpxJointNumbers, a lane to each joint.
typedef struct JointLanes {
    Inverses a, b;
    Vects r1, r2;
    union {
        struct {
            Vects rowX, rowY, bias, impulse;
        } point;
        struct {
            Vects axis;
            Lanes mass, bias, impulse, least, most, scale;
        } one;
    };
} JointLanes;

_Static_assert(sizeof(JointLanes) == LANES * sizeof(cpxJointNumbers), "the same numbers");

typedef struct JointPacket {
    JointLanes joints;
    uint32_t from[2][LANES], to[2][LANES];
    cpxJointSource sources[LANES];
    cpxJointFamily family;
    bool isLimited; ///< Some lane's is.
} JointPacket;

/// Joints leave the bias velocities alone, but one of those shares a row with the spin.
typedef struct Joined {
    Motions real;
    Lanes biasSpin;
} Joined;

INLINE Joined loadJoined(cpxMotion *motions, const uint32_t slots[LANES]) {
    cpFloat *rows[LANES];
    Lanes read[4];
    findRows(motions, slots, rows);
    gather(rows, 0, 4, read);
    return (Joined){{{read[0], read[1]}, read[2]}, read[3]};
}

INLINE void storeJoined(cpxMotion *motions, const uint32_t slots[LANES], Joined moved) {
    cpFloat *rows[LANES];
    Lanes written[4] = {moved.real.velocity.x, moved.real.velocity.y, moved.real.spin,
                        moved.biasSpin};
    findRows(motions, slots, rows);
    scatter(rows, 4, written);
}

INLINE Vects scaled(Vects vector, Lanes factor) {
    return (Vects){vector.x * factor, vector.y * factor};
}

INLINE Vects anchorsParting(const Motions *a, const Motions *b, const JointLanes *joints) {
    return parting(a, b, &(Contacts){.r1 = joints->r1, .r2 = joints->r2});
}

INLINE void pull(Motions *a, Motions *b, const JointLanes *joints, Vects impulse) {
    const Vects opposite = {-impulse.x, -impulse.y};
    a->velocity.x += opposite.x * joints->a.mass;
    a->velocity.y += opposite.y * joints->a.mass;
    b->velocity.x += impulse.x * joints->b.mass;
    b->velocity.y += impulse.y * joints->b.mass;
    a->spin += joints->a.moment * cross(joints->r1, opposite);
    b->spin += joints->b.moment * cross(joints->r2, impulse);
}

INLINE void twist(Motions *a, Motions *b, const JointLanes *joints, Lanes impulse) {
    a->spin -= impulse * joints->a.moment * joints->one.axis.y;
    b->spin += impulse * joints->b.moment;
}

INLINE void holdPoints(Motions *a, Motions *b, JointPacket *packet, cpFloat dt) {
    JointLanes *joints = &packet->joints;
    const Vects apart = anchorsParting(a, b, joints), before = joints->point.impulse;
    const Vects lack = {joints->point.bias.x - apart.x, joints->point.bias.y - apart.y};
    Vects after = {before.x + dot(lack, joints->point.rowX),
                   before.y + dot(lack, joints->point.rowY)};
    joints->point.impulse = after;
    if (packet->isLimited) {
        Vects *impulse = &joints->point.impulse;
        for (int lane = 0; lane < LANES; lane++) {
            if (!packet->sources[lane].isLimited) continue;
            const cpVect limited = cpxLimitPointImpulse(
                &packet->sources[lane], cpv(impulse->x[lane], impulse->y[lane]), dt);
            impulse->x[lane] = limited.x;
            impulse->y[lane] = limited.y;
        }
        after = *impulse;
    }
    pull(a, b, joints, (Vects){after.x - before.x, after.y - before.y});
}

/// For a joint on one axis that is moving at `speed` along it: the impulse to add.
INLINE Lanes hold(JointPacket *packet, Lanes speed) {
    JointLanes *joints = &packet->joints;
    const Lanes before = joints->one.impulse, scale = joints->one.scale;
    Lanes after = before + (joints->one.bias - speed) * joints->one.mass;
    if (packet->isLimited) after *= scale;
    after = smaller(larger(after, joints->one.least), joints->one.most);
    if (packet->isLimited) after /= scale;
    joints->one.impulse = after;
    return after - before;
}

/// The same for a spring.
INLINE Lanes damp(JointLanes *joints, Lanes speed) {
    const Lanes change = (joints->one.bias - speed) * joints->one.scale;
    const Lanes impulse = change * joints->one.mass;
    joints->one.bias = speed + change;
    joints->one.impulse += impulse;
    return impulse;
}

VECTOR static void iterateJoints(void *packets, size_t count, cpxMotion *motions, cpFloat dt) {
    for (JointPacket *packet = packets; count > 0; count--, packet++) {
        JointLanes *joints = &packet->joints;
        Joined a = loadJoined(motions, packet->from[0]), b = loadJoined(motions, packet->from[1]);
        if (packet->family == CPX_FAMILY_POINT) {
            holdPoints(&a.real, &b.real, packet, dt);
        } else if (packet->family == CPX_FAMILY_ANGLE) {
            const Lanes speed = b.real.spin * joints->one.axis.x - a.real.spin;
            twist(&a.real, &b.real, joints, hold(packet, speed));
        } else if (packet->family == CPX_FAMILY_ANGLE_SPRING) {
            twist(&a.real, &b.real, joints, -damp(joints, a.real.spin - b.real.spin));
        } else {
            const Lanes speed = dot(anchorsParting(&a.real, &b.real, joints), joints->one.axis);
            const Lanes impulse =
                packet->family == CPX_FAMILY_LENGTH ? hold(packet, speed) : damp(joints, speed);
            pull(&a.real, &b.real, joints, scaled(joints->one.axis, impulse));
        }
        storeJoined(motions, packet->to[0], a);
        storeJoined(motions, packet->to[1], b);
    }
}

VECTOR static void packJoint(void *packets, size_t place, const cpxRankedJoint *entry, cpFloat dt) {
    JointPacket *packet = (JointPacket *)packets + place / LANES;
    const size_t lane = place % LANES;
    // Each lane fetches its share of the next packet, which is usually its rank's too.
    cpxPrefetchBytes((uint8_t *)(packet + 1) + lane * (sizeof *packet / LANES),
                     sizeof *packet / LANES);
    cpxJointNumbers numbers;
    cpxDescribeJoint(entry, dt, &numbers, &packet->sources[lane]);
    CPX_UNROLLED
    for (size_t i = 0; i < sizeof numbers / sizeof(cpFloat); i++) {
        memcpy((uint8_t *)&packet->joints + (i * LANES + lane) * sizeof(cpFloat),
               (const uint8_t *)&numbers + i * sizeof(cpFloat), sizeof(cpFloat));
    }
    for (int side = 0; side < 2; side++) {
        packet->from[side][lane] = entry->from[side] * MOTION;
        packet->to[side][lane] = entry->to[side] * MOTION;
    }
    if (lane == 0) packet->family = (cpxJointFamily)entry->family;
    packet->isLimited = packet->sources[lane].isLimited || (lane > 0 && packet->isLimited);
}

/// A spring has nothing to carry over.
VECTOR static void warmStartJoints(const void *packets, size_t count, cpxMotion *motions,
                                   cpFloat dtRatio) {
    const Lanes ratio = (Lanes){0} + dtRatio;
    for (const JointPacket *packet = packets; count > 0; count--, packet++) {
        const JointLanes *joints = &packet->joints;
        Joined a = loadJoined(motions, packet->from[0]), b = loadJoined(motions, packet->from[1]);
        if (packet->family == CPX_FAMILY_POINT) {
            pull(&a.real, &b.real, joints, scaled(joints->point.impulse, ratio));
        } else if (packet->family == CPX_FAMILY_LENGTH) {
            pull(&a.real, &b.real, joints, scaled(joints->one.axis, joints->one.impulse * ratio));
        } else if (packet->family == CPX_FAMILY_ANGLE) {
            twist(&a.real, &b.real, joints, joints->one.impulse * ratio);
        }
        storeJoined(motions, packet->to[0], a);
        storeJoined(motions, packet->to[1], b);
    }
}

VECTOR static void finishJoints(const void *packets, size_t count) {
    for (const JointPacket *packet = packets; count > 0; count--, packet++) {
        const JointLanes *joints = &packet->joints;
        for (int lane = 0; lane < LANES && packet->sources[lane].joint; lane++) {
            cpFloat *const *results = packet->sources[lane].results;
            if (packet->family == CPX_FAMILY_POINT) {
                *results[0] = joints->point.impulse.x[lane];
                *results[1] = joints->point.impulse.y[lane];
                continue;
            }
            *results[0] = joints->one.impulse[lane];
            if (results[1]) *results[1] = joints->one.bias[lane];
        }
    }
}
