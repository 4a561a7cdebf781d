// Copies and fills, in their turn on the stream.
#include <string.h>

#include "toy.h"

typedef struct {
  char *to;
  const void *from;
  uint32_t word;
  uint64_t size;
} Transfer;

WORK(copy, Transfer) { memmove(job.to, job.from, job.size); }

WORK(fill, Transfer) {
  uint64_t whole = job.size - job.size % sizeof job.word;
  for (uint64_t i = 0; i < whole; i += sizeof job.word)
    memcpy(job.to + i, &job.word, sizeof job.word);
  memcpy(job.to + whole, &job.word, job.size - whole);
}

void launch_copy(void *to, const void *from, uint64_t size) {
  if (size) LAUNCH(copy, (Transfer){.to = to, .from = from, .size = size});
}

void launch_fill(void *to, uint32_t word, uint64_t size) {
  if (size) LAUNCH(fill, (Transfer){.to = to, .word = word, .size = size});
}
