// Protocol buffers' wire format. TensorFlow's own classes for it would need C++.
#ifndef WIRE_H
#define WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  const char *data;
  size_t size;
} Bytes;

typedef struct {
  int number;
  Bytes content;  // Without the tag, and without the length where there is one.
  Bytes whole;
} Field;

Bytes text(const char *string);
bool equal(Bytes a, Bytes b);

// Takes the first field off `message`. Returns false at its end.
bool next_field(Bytes *message, Field *field);
// The content of the first field with this number; empty where there is none.
Bytes find_field(Bytes message, int number);

// Starts as zeros. Its data comes from malloc.
typedef struct {
  char *data;
  size_t size, capacity;
} Writer;

void write_raw(Writer *writer, Bytes bytes);
void write_integer(Writer *writer, int number, uint64_t value);
void write_bytes(Writer *writer, int number, Bytes content);
// Writes `inner` as a field, and frees it.
void write_message(Writer *writer, int number, Writer inner);

#endif
