// Calls, variables and state spaces, against the same C++ on the host. It needs no toolkit's header.

#include "cases.h"

#define CALLED DEVICE __attribute__((noinline))

struct Mixed {
    char small;
    double real;
    u16 halves[5];
};

CALLED Mixed turn(Mixed mixed, u32 at) {
    mixed.halves[at % 5] += mixed.small;
    mixed.real = -mixed.real;
    return mixed;
}
SAME(int_structs, Mixed m = turn({char(a % 100), double(u32(b)), {1, 2, u16(c), 4, 5}}, b); return m.halves[c % 5] + s64(m.real))

// Each call writes through a pointer to its caller's array.
CALLED void descend(u32 depth, u64 seed, u64 *above) {
    u64 own[4] = {seed, 1, 2, 3};
    if (depth > 0) descend(depth - 1, seed * 31 + depth, own);
    above[seed % 4] += own[0] ^ own[1] * own[2] ^ own[3];
}
SAME(int_recursion, u64 top[4] = {a, b, c, 0}; descend(b % 9, a, top); return top[a % 4] + top[c % 4])

CALLED u64 twice(u64 x) { return 2 * x; }
CALLED u64 flipped(u64 x) { return ~x; }
CALLED u64 squared(u64 x) { return x * x; }
DEVICE u64 (*steps[])(u64) = {twice, flipped, squared};
SAME(int_pointers_to_functions, return steps[b % 3](steps[c % 3](a)))

struct Shape {
    DEVICE virtual u64 area() const = 0;
};
struct Square : Shape {
    u64 side;
    DEVICE u64 area() const override { return side * side; }
};
struct Strip : Shape {
    u32 length;
    DEVICE u64 area() const override { return 3 * length; }
};
CALLED u64 measure(const Shape &shape) { return shape.area(); }
SAME(int_virtual_calls, Square s; Strip r; s.side = a; r.length = b; return c % 2 ? measure(s) : measure(r))

CONSTANT float weights[2][3] = {{0.5f, -2}, {3, 4, 5}};
DEVICE short numbers[6] = {-7, 300, 9};
struct __attribute__((packed)) Entry {
    char tag;
    const short *first;
};
DEVICE Entry entries[2] = {{1, numbers + 1}, {2, numbers}};
DEVICE const char *words[] = {"zero", "one.", "two!"};
SAME(int_variables, return s64(weights[a % 2][b % 3] * 8) + entries[c % 2].first[a % 4] * entries[b % 2].tag + words[a % 3][b % 4])

SAME(int_switch,
     u64 x = a;
     for (u32 turn = 0; turn < c % 5; turn++) {
         switch ((b >> 4 * turn) % 11) {
         case 0: x += 3; break;
         case 1: x ^= x >> 7; continue;
         case 2: x *= 5; [[fallthrough]];
         case 3: x -= b; break;
         case 4: return x;
         case 5: x = ~x; break;
         case 6: x <<= 3; break;
         case 8: x = twice(x); break;
         }
         x++;
     }
     return x + 1)

SAME(int_local_arrays,
     unsigned char left[21]; unsigned char right[21];
     for (u32 at = 0; at < 21; at++) left[at] = a >> at, right[at] = b >> at;
     unsigned char *chosen = c % 2 ? left : right;
     for (unsigned char *at = chosen; at < chosen + c % 20; at++) at[1] += at[0];
     return left[b % 21] + 256 * right[a % 21])

// One function is given shared, local and global memory.
CALLED u32 exchange(u32 *place, u32 value) {
    u32 old = *place;
    *place = value;
    return old;
}
DEVICE u32 spare[1 << 14];
KERNEL(int_generic_addresses,
       static __shared__ u32 first[THREADS], second[THREADS];
       u32 own[2] = {1, 1};
       first[t] = 2, second[t] = 3, spare[i] = 4;
       u32 *places[] = {own + b % 2, first + t, second + t, spare + i};
       u32 old = exchange(places[a % 4], 10);
       return old + 10 * (own[0] + own[1]) + 1000 * first[t] + 100000 * second[t] + 10000000ull * spare[i])
EXPECT(int_generic_addresses, 0,
       u64 now[] = {1, 2, 3, 4};
       now[a % 4] = 10;
       return a % 4 + 1 + 10 * (now[0] + 1) + 1000 * now[1] + 100000 * now[2] + 10000000 * now[3])

// Loops with several ways in.
SAME(int_into_a_loop, u32 x = a, turns = b % 7;
     if (c & 1) { x ^= 5; goto middle; }
     x += 3;
     while (turns) { x = x * 3 + 1; middle: x ^= x >> 3; if (!turns--) break; }
     return x)
SAME(int_cases_in_a_loop, u32 x = a, turns = b % 5 + 1;
     switch (c % 3) {
     case 0: do { x = x * 5 + 1;
     case 1:      x ^= x >> 7;
     case 2:      x += turns; } while (--turns);
     }
     return x)
KERNEL(int_into_a_loop_with_a_barrier, __shared__ u32 cells[THREADS]; u32 x = a, turns = 2;
       if (gridDim.y == 1) goto middle;
       do { x += 100; middle: cells[t] = x; __syncthreads(); x = cells[(t + 1) % THREADS]; __syncthreads(); } while (--turns);
       return x)
EXPECT(int_into_a_loop_with_a_barrier, 0, return u32(A((t + 2) % THREADS) + 100))
