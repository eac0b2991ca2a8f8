// Work for each shipped pass: struct copies, a union, loops with invariant loads
// and stores, byte-wise stores, constant offsets in indices, and integer idioms.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct point { int32_t x, y; };
struct record { struct point at; uint8_t tag; double weight; uint16_t history[3]; };
union word { uint32_t whole; uint8_t bytes[4]; float real; };

static uint64_t total;

static struct point flip(struct point p) {
  struct point q = {p.y, p.x};
  return q;
}

__attribute__((noinline)) struct record advance(struct record r, int step) {
  struct record next = r;
  next.at = flip(r.at);
  next.at.x += step * 8;
  next.tag = (uint8_t)(r.tag ^ step) & 0x7f;
  next.weight = step & 1 ? r.weight / 2 : r.weight + step;
  memmove(next.history, next.history + 1, 2 * sizeof next.history[0]);
  next.history[2] = (uint16_t)step;
  return next;
}

__attribute__((noinline)) void put(uint8_t *out, uint32_t v) {
  out[0] = v >> 24, out[1] = v >> 16, out[2] = v >> 8, out[3] = v;
  out[4] = v, out[5] = v >> 8, out[6] = v >> 16, out[7] = v >> 24;
  out[8] = 1, out[9] = 2, out[10] = 3, out[11] = 4;
}

__attribute__((noinline)) void smooth(const int32_t *restrict in, const int32_t *restrict scale, long n) {
  long i = 0;
  do {
    total += (uint64_t)(in[i + 1] + in[i + 2] - in[i + 3]) * (uint32_t)(*scale + 1);
  } while (++i < n);
}

int main(void) {
  struct record r = {{1, -2}, 3, 4.5, {6, 7, 8}};
  int32_t samples[24];
  uint8_t bytes[12];
  for (int i = 0; i < 24; i++) {
    r = advance(r, i);
    union word w = {.real = (float)r.weight};
    w.bytes[1] ^= r.tag;
    put(bytes, w.whole);
    samples[i] = bytes[i % 12] + r.at.x / 4 + (r.at.y < 0 ? -r.at.y : r.at.y) + r.history[i % 3];
  }
  smooth(samples, &r.at.y, 20);
  printf("%llu %d %d %d %a\n", (unsigned long long)total, r.at.x, r.at.y, r.tag, r.weight);
  return 0;
}
