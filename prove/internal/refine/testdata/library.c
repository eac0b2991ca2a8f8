// Compares each function of library.ll, renamed to model_NAME, with the system's, on every pair of short strings.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MODEL(f) extern __typeof__(f) model_##f;
MODEL(strlen) MODEL(strnlen) MODEL(memchr) MODEL(strchr) MODEL(strrchr) MODEL(strspn) MODEL(strcspn) MODEL(strpbrk)
MODEL(strstr) MODEL(strcmp) MODEL(strncmp) MODEL(memcmp) MODEL(bcmp) MODEL(memcpy) MODEL(memmove) MODEL(mempcpy)
MODEL(memset) MODEL(strcpy) MODEL(stpcpy) MODEL(strncpy) MODEL(strcat) MODEL(strncat) MODEL(abs) MODEL(labs) MODEL(llabs)
int model_printf(const char *, const char *);
int model_sprintf(char *, const char *, const char *);
int model_snprintf(char *, size_t, const char *, const char *);

static char printed[16];
static long checks;

void output(const char *text, size_t n) { memcpy(printed, text, n); }
const char *formatted(const char *format, const char *argument) { abort(); }

static void check(int holds, const char *name) {
  if (checks++, !holds) {
    fprintf(stderr, "%s differs\n", name);
    exit(1);
  }
}

static int sign(int n) { return (n > 0) - (n < 0); }

#define SAME(f, ...) check(f(__VA_ARGS__) == model_##f(__VA_ARGS__), #f)
#define SAME_SIGN(f, ...) check(sign(f(__VA_ARGS__)) == sign(model_##f(__VA_ARGS__)), #f)
#define SAME_WRITES(f, ...) { \
  char to[16], expected[16]; \
  memset(to, '.', 16), memcpy(to, a, 4); \
  long result = (long)f(to, __VA_ARGS__); \
  memcpy(expected, to, 16), memset(to, '.', 16), memcpy(to, a, 4); \
  check(result == (long)model_##f(to, __VA_ARGS__) && memcmp(to, expected, 16) == 0, #f); \
}

static void compare(const char *a, const char *b, size_t n) {
  int c = 256 + b[0];
  SAME(strlen, a); SAME(strnlen, a, n); SAME(memchr, a, c, n); SAME(strchr, a, c); SAME(strrchr, a, c);
  SAME(strspn, a, b); SAME(strcspn, a, b); SAME(strpbrk, a, b); SAME(strstr, a, b);
  SAME(abs, a[0] - b[0]); SAME(labs, a[0] - b[0]); SAME(llabs, a[0] - b[0]);
  SAME_SIGN(strcmp, a, b); SAME_SIGN(strncmp, a, b, n); SAME_SIGN(memcmp, a, b, n);
  check(!bcmp(a, b, n) == !model_bcmp(a, b, n), "bcmp");
  SAME_WRITES(memcpy, b, n) SAME_WRITES(memmove, to + 1, n) SAME_WRITES(mempcpy, b, n) SAME_WRITES(memset, c, n)
  SAME_WRITES(strcpy, b) SAME_WRITES(stpcpy, b) SAME_WRITES(strncpy, b, n) SAME_WRITES(strcat, b) SAME_WRITES(strncat, b, n)
  SAME_WRITES(sprintf, b, a) SAME_WRITES(sprintf, "%s", b) SAME_WRITES(snprintf, n, b, a) SAME_WRITES(snprintf, n, "%s", b)
  memset(printed, 0, sizeof printed);
  check(model_printf(n ? "%s" : b, b) == strlen(b) && strcmp(printed, b) == 0, "printf");
}

int main(void) {
  const char letters[] = {0, 'a', 's', -128};
  for (int pair = 0; pair < 1 << 12; pair++) {
    char texts[2][4] = {0};
    for (int i = 0; i < 6; i++)
      texts[i / 3][i % 3] = letters[pair >> 2 * i & 3];
    for (size_t n = 0; n <= 4; n++)
      compare(texts[0], texts[1], n);
  }
  printf("%ld", checks);
}
