// The solver's loops on vectors: solver.c's plain sums, in their order, for LANES arbiters at once.
//
// A file for each width includes this, having defined:
//
//   Lanes, LANES     the vector type, and how many cpFloats it holds
//   KERNEL_NAME      for benchmarks and tests to print
//   VECTOR           the attributes that a function needs in order to use it
//   larger, smaller  cpfmax and cpfmin, lane by lane
//   loadRow          16 bytes from rows[0], and for a wider vector 16 more from rows[ROW]
//   storeRow         the reverse
//   lowZip, highZip  the low or high halves of two vectors, interleaved within each 16 bytes
#include "pairs.h"
#include "solver.h"

#define FLOATS_TO(Type, member) (offsetof(Type, member) / sizeof(cpFloat))

/// Lengths, in cpFloats.
enum {
    ROW = 16 / sizeof(cpFloat),
    MOTION = sizeof(cpxMotion) / sizeof(cpFloat),
    VELOCITIES = FLOATS_TO(cpxMotion, massInverse)
};

#define INLINE VECTOR CPX_INLINE

typedef struct Vects {
    Lanes x, y;
} Vects;

typedef struct Contacts {
    Vects r1, r2;
    Lanes normalMass, tangentMass, bounce, bias;
    Lanes normalImpulse, tangentImpulse, biasImpulse;
} Contacts;

/// One over a body's mass, and over its moment.
typedef struct Inverses {
    Lanes mass, moment;
} Inverses;

typedef struct Packet {
    uint32_t from[2][LANES], to[2][LANES]; ///< In cpFloats, from the first motion.
    Inverses a, b;
    Vects normal, surface;
    Lanes friction;
    Contacts first, second;
    Lanes carryOver; ///< How much of the last step's impulse to start from.
    bool hasSecond;
} Packet;

/// One of a body's two velocities.
typedef struct Motions {
    Vects velocity;
    Lanes spin;
} Motions;

typedef struct Bodies {
    Motions real, bias;
} Bodies;

/// Turns ROW rows into ROW columns. It is its own inverse.
INLINE void transpose(Lanes rows[ROW]) {
    CPX_UNROLLED
    for (int size = 1; size < ROW; size *= 2) {
        Lanes zipped[ROW];
        CPX_UNROLLED
        for (int i = 0; i < ROW / 2; i++) {
            zipped[2 * i] = lowZip(rows[i], rows[i + ROW / 2]);
            zipped[2 * i + 1] = highZip(rows[i], rows[i + ROW / 2]);
        }
        CPX_UNROLLED
        for (int i = 0; i < ROW; i++) rows[i] = zipped[i];
    }
}

/// `count` cpFloats in a row from each lane's address, `offset` of them on. `columns` has room for
/// whole rows.
INLINE void gather(cpFloat *const rows[LANES], size_t offset, size_t count, Lanes *columns) {
    CPX_UNROLLED
    for (size_t part = 0; part < count; part += ROW) {
        CPX_UNROLLED
        for (size_t i = 0; i < ROW; i++) columns[part + i] = loadRow(rows + i, offset + part);
        transpose(columns + part);
    }
}

INLINE void scatter(cpFloat *const rows[LANES], size_t count, Lanes *columns) {
    CPX_UNROLLED
    for (size_t part = 0; part < count; part += ROW) {
        transpose(columns + part);
        CPX_UNROLLED
        for (size_t i = 0; i < ROW; i++) storeRow(rows + i, part, columns[part + i]);
    }
}

INLINE void findRows(cpxMotion *motions, const uint32_t slots[LANES], cpFloat *rows[LANES]) {
    CPX_UNROLLED
    for (int lane = 0; lane < LANES; lane++) rows[lane] = (cpFloat *)motions + slots[lane];
}

INLINE Bodies load(cpxMotion *motions, const uint32_t slots[LANES]) {
    cpFloat *rows[LANES];
    Lanes read[MOTION];
    findRows(motions, slots, rows);
    gather(rows, 0, VELOCITIES, read);
    return (Bodies){{{read[0], read[1]}, read[2]}, {{read[4], read[5]}, read[3]}};
}

/// A row of floats runs on over the inverses, which the packets have by now.
INLINE void store(cpxMotion *motions, const uint32_t slots[LANES], Bodies moved) {
    cpFloat *rows[LANES];
    Lanes written[MOTION] = {moved.real.velocity.x, moved.real.velocity.y, moved.real.spin,
                             moved.bias.spin,       moved.bias.velocity.x, moved.bias.velocity.y};
    findRows(motions, slots, rows);
    scatter(rows, VELOCITIES, written);
}

INLINE Lanes dot(Vects a, Vects b) {
    return a.x * b.x + a.y * b.y;
}

INLINE Lanes cross(Vects a, Vects b) {
    return a.x * b.y - a.y * b.x;
}

INLINE Vects rotate(Vects a, Lanes x, Lanes y) {
    return (Vects){a.x * x - a.y * y, a.x * y + a.y * x};
}

INLINE Vects parting(const Motions *a, const Motions *b, const Contacts *contacts) {
    return (Vects){
        (b->velocity.x - contacts->r2.y * b->spin) - (a->velocity.x - contacts->r1.y * a->spin),
        (b->velocity.y + contacts->r2.x * b->spin) - (a->velocity.y + contacts->r1.x * a->spin)};
}

INLINE void push(Motions *a, Motions *b, const Contacts *contacts, const Packet *packet,
                 Vects impulse) {
    a->velocity.x -= impulse.x * packet->a.mass;
    a->velocity.y -= impulse.y * packet->a.mass;
    b->velocity.x += impulse.x * packet->b.mass;
    b->velocity.y += impulse.y * packet->b.mass;
    a->spin -= packet->a.moment * cross(contacts->r1, impulse);
    b->spin += packet->b.moment * cross(contacts->r2, impulse);
}

INLINE void separate(Motions *a, Motions *b, Contacts *contacts, const Packet *packet) {
    const Vects normal = packet->normal;
    const Lanes before = contacts->biasImpulse, speed = dot(parting(a, b, contacts), normal);
    contacts->biasImpulse =
        larger(before + (contacts->bias - speed) * contacts->normalMass, (Lanes){0});
    const Lanes added = contacts->biasImpulse - before;
    push(a, b, contacts, packet, (Vects){normal.x * added, normal.y * added});
}

INLINE void resist(Motions *a, Motions *b, Contacts *contacts, const Packet *packet) {
    const Vects normal = packet->normal, apart = parting(a, b, contacts);
    const Vects slip = {apart.x + packet->surface.x, apart.y + packet->surface.y};
    const Vects before = {contacts->normalImpulse, contacts->tangentImpulse};
    const Lanes pressure = larger(
        before.x - (contacts->bounce + dot(slip, normal)) * contacts->normalMass, (Lanes){0});
    const Lanes grip = packet->friction * pressure;
    const Lanes drag =
        smaller(larger(before.y - cross(normal, slip) * contacts->tangentMass, -grip), grip);
    contacts->normalImpulse = pressure;
    contacts->tangentImpulse = drag;
    push(a, b, contacts, packet, rotate(normal, pressure - before.x, drag - before.y));
}

VECTOR static void iterate(void *packets, size_t count, cpxMotion *motions) {
    for (Packet *packet = packets; count > 0; count--, packet++) {
        Bodies a = load(motions, packet->from[0]), b = load(motions, packet->from[1]);
        resist(&a.real, &b.real, &packet->first, packet);
        separate(&a.bias, &b.bias, &packet->first, packet);
        if (packet->hasSecond) {
            resist(&a.real, &b.real, &packet->second, packet);
            separate(&a.bias, &b.bias, &packet->second, packet);
        }
        store(motions, packet->to[0], a);
        store(motions, packet->to[1], b);
    }
}

INLINE void carryOver(Motions *a, Motions *b, const Contacts *contacts, const Packet *packet) {
    const Vects last = rotate(packet->normal, contacts->normalImpulse, contacts->tangentImpulse);
    push(a, b, contacts, packet, (Vects){last.x * packet->carryOver, last.y * packet->carryOver});
}

VECTOR static void warmStart(const void *packets, size_t count, cpxMotion *motions) {
    for (const Packet *packet = packets; count > 0; count--, packet++) {
        Bodies a = load(motions, packet->from[0]), b = load(motions, packet->from[1]);
        carryOver(&a.real, &b.real, &packet->first, packet);
        if (packet->hasSecond) carryOver(&a.real, &b.real, &packet->second, packet);
        store(motions, packet->to[0], a);
        store(motions, packet->to[1], b);
    }
}

/// Never written. With no mass, its contacts give no impulse.
static struct cpContact noContact;
static cpArbiter noArbiter;

INLINE Inverses inversesOf(cpxMotion *motions, const uint32_t slots[LANES]) {
    cpFloat *rows[LANES];
    Lanes last[ROW];
    findRows(motions, slots, rows);
    gather(rows, MOTION - ROW, ROW, last);
    return (Inverses){last[ROW - 2], last[ROW - 1]};
}

INLINE void packContacts(Contacts *contacts, const cpxTurn turns[LANES], int index) {
    _Static_assert(FLOATS_TO(struct cpContact, bias) == 10, "a contact begins with 11 cpFloats");
    cpFloat *rows[LANES];
    CPX_UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        const cpArbiter *arbiter = turns[lane].arbiter;
        rows[lane] =
            (cpFloat *)(arbiter && index < arbiter->count ? &arbiter->contacts[index] : &noContact);
    }
    Lanes arms[4], masses[4], rest[4];
    gather(rows, FLOATS_TO(struct cpContact, r1), 4, arms);
    gather(rows, FLOATS_TO(struct cpContact, nMass), 4, masses);
    gather(rows, FLOATS_TO(struct cpContact, jnAcc), 4, rest);
    *contacts = (Contacts){{arms[0], arms[1]},
                           {arms[2], arms[3]},
                           masses[0],
                           masses[1],
                           masses[2],
                           rest[3],
                           rest[0],
                           rest[1],
                           rest[2]};
}

VECTOR static void pack(void *packets, const cpxTurn *turns, size_t count, cpxMotion *motions,
                        cpFloat dtRatio) {
    for (Packet *packet = packets; count > 0; count--, packet++, turns += LANES) {
        // On 32-bit x86 the normal is not a whole number of cpFloats into its arbiter.
        cpFloat *materials[LANES], *normals[LANES];
        CPX_UNROLLED
        for (int lane = 0; lane < LANES; lane++) {
            cpArbiter *arbiter = turns[lane].arbiter ? turns[lane].arbiter : &noArbiter;
            if (count > 1 && turns[LANES + lane].arbiter)
                cpxPrefetchBytes(turns[LANES + lane].arbiter, offsetof(cpxPair, proxies));
            materials[lane] = &arbiter->e;
            normals[lane] = &arbiter->n.x;
            packet->carryOver[lane] =
                arbiter->state == CP_ARBITER_STATE_FIRST_COLLISION ? 0 : dtRatio;
            for (int side = 0; side < 2; side++) {
                packet->from[side][lane] = turns[lane].from[side] * MOTION;
                packet->to[side][lane] = turns[lane].to[side] * MOTION;
            }
        }
        packet->a = inversesOf(motions, packet->from[0]);
        packet->b = inversesOf(motions, packet->from[1]);
        Lanes material[4], normal[4];
        gather(materials, 0, 4, material);
        gather(normals, 0, 2, normal);
        packet->friction = material[1];
        packet->surface = (Vects){material[2], material[3]};
        packet->normal = (Vects){normal[0], normal[1]};
        packet->hasSecond = turns[0].arbiter->count > 1;
        packContacts(&packet->first, turns, 0);
        if (packet->hasSecond) packContacts(&packet->second, turns, 1);
    }
}

VECTOR static void unpack(const void *packets, const cpxTurn *turns, size_t count) {
    for (const Packet *packet = packets; count > 0; count--, packet++, turns += LANES) {
        for (int lane = 0; lane < LANES && turns[lane].arbiter; lane++) {
            const cpxPair *soon =
                count > 2 ? (const cpxPair *)turns[2 * LANES + lane].arbiter : NULL;
            if (soon) {
                CPX_PREFETCH(&soon->arbiter.count);
                CPX_PREFETCH(&soon->contacts[0].jnAcc);
                CPX_PREFETCH(&soon->contacts[1].jnAcc);
            }
            struct cpContact *contacts = turns[lane].arbiter->contacts;
            contacts[0].jnAcc = packet->first.normalImpulse[lane];
            contacts[0].jtAcc = packet->first.tangentImpulse[lane];
            if (!packet->hasSecond || turns[lane].arbiter->count < 2) continue;
            contacts[1].jnAcc = packet->second.normalImpulse[lane];
            contacts[1].jtAcc = packet->second.tangentImpulse[lane];
        }
    }
}

#include "kernel_joints.h"

static const cpxKernel kernel = {.name = KERNEL_NAME,
                                 .lanes = LANES,
                                 .packetBytes = sizeof(Packet),
                                 .jointPacketBytes = sizeof(JointPacket),
                                 .pack = pack,
                                 .warmStart = warmStart,
                                 .iterate = iterate,
                                 .unpack = unpack,
                                 .packJoint = packJoint,
                                 .warmStartJoints = warmStartJoints,
                                 .iterateJoints = iterateJoints,
                                 .finishJoints = finishJoints};
