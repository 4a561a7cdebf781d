// Reads and writes the fields of a protocol buffer.
#include "wire.h"

#include <stdlib.h>
#include <string.h>

enum { VARINT = 0, WITH_LENGTH = 2, FIXED_32 = 5 };

Bytes text(const char *string) { return (Bytes){string, strlen(string)}; }

bool equal(Bytes a, Bytes b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static Bytes take(Bytes *bytes, size_t size) {
  Bytes front = {bytes->data, size < bytes->size ? size : bytes->size};
  *bytes = (Bytes){bytes->data + front.size, bytes->size - front.size};
  return front;
}

static uint64_t take_varint(Bytes *bytes) {
  uint64_t value = 0;
  for (int shift = 0; bytes->size && shift < 64; shift += 7) {
    uint8_t byte = *take(bytes, 1).data;
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

bool next_field(Bytes *message, Field *field) {
  if (message->size == 0) return false;
  const char *start = message->data;
  uint64_t tag = take_varint(message), kind = tag & 7;
  field->number = tag >> 3;
  if (kind == VARINT) {
    const char *value = message->data;
    take_varint(message);
    field->content = (Bytes){value, message->data - value};
  } else {
    size_t size = kind == WITH_LENGTH ? take_varint(message) : kind == FIXED_32 ? 4 : 8;
    field->content = take(message, size);
  }
  field->whole = (Bytes){start, message->data - start};
  return true;
}

Bytes find_field(Bytes message, int number) {
  for (Field field; next_field(&message, &field);)
    if (field.number == number) return field.content;
  return text("");
}

void write_raw(Writer *writer, Bytes bytes) {
  if (bytes.size == 0) return;
  if (writer->size + bytes.size > writer->capacity) {
    writer->capacity = 2 * (writer->size + bytes.size);
    writer->data = realloc(writer->data, writer->capacity);
    if (!writer->data) abort();
  }
  memcpy(writer->data + writer->size, bytes.data, bytes.size);
  writer->size += bytes.size;
}

static void write_varint(Writer *writer, uint64_t value) {
  do {
    char byte = (value & 0x7f) | (value > 0x7f ? 0x80 : 0);
    write_raw(writer, (Bytes){&byte, 1});
  } while (value >>= 7);
}

void write_integer(Writer *writer, int number, uint64_t value) {
  write_varint(writer, number << 3 | VARINT);
  write_varint(writer, value);
}

void write_bytes(Writer *writer, int number, Bytes content) {
  write_varint(writer, number << 3 | WITH_LENGTH);
  write_varint(writer, content.size);
  write_raw(writer, content);
}

void write_message(Writer *writer, int number, Writer inner) {
  write_bytes(writer, number, (Bytes){inner.data, inner.size});
  free(inner.data);
}
