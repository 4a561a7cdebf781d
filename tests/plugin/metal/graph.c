// Finds a graph's nodes, and who reads each of them.
#include "graph.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *left, const void *right) {
  Bytes a = (*(Node *const *)left)->name, b = (*(Node *const *)right)->name;
  return a.size != b.size ? (a.size < b.size ? -1 : 1) : memcmp(a.data, b.data, a.size);
}

bool is_control(Bytes input) { return input.size && input.data[0] == '^'; }

Node *find_node(Graph graph, Bytes name) {
  if (is_control(name)) name = (Bytes){name.data + 1, name.size - 1};
  const char *colon = memchr(name.data, ':', name.size);
  if (colon) name.size = colon - name.data;
  Node *key = &(Node){.name = name};
  Node **found = bsearch(&key, graph.by_name, graph.count, sizeof key, compare_names);
  return found ? *found : NULL;
}

static void count_readers(Graph graph) {
  Field field;
  for (size_t i = 0; i < graph.count; i++)
    for (Bytes rest = graph.nodes[i].definition; next_field(&rest, &field);) {
      Node *source = field.number == NODE_INPUT ? find_node(graph, field.content) : NULL;
      if (source) source->readers++;
    }
}

Graph read_graph(Bytes definition) {
  Field field;
  size_t count = 0;
  for (Bytes rest = definition; next_field(&rest, &field);) count += field.number == GRAPH_NODE;
  Graph graph = {calloc(count + 1, sizeof(Node)), calloc(count + 1, sizeof(Node *))};
  for (Bytes rest = definition; next_field(&rest, &field);) {
    if (field.number != GRAPH_NODE) continue;
    Bytes node = field.content;
    graph.nodes[graph.count] = (Node){node, find_field(node, NODE_NAME), find_field(node, NODE_OP),
                                      find_field(node, NODE_DEVICE)};
    graph.by_name[graph.count] = graph.nodes + graph.count;
    graph.count++;
  }
  qsort(graph.by_name, graph.count, sizeof *graph.by_name, compare_names);
  count_readers(graph);
  return graph;
}

void free_graph(Graph graph) {
  free(graph.nodes);
  free(graph.by_name);
}

Bytes input_of(const Node *node, int index) {
  Field field;
  for (Bytes rest = node->definition; next_field(&rest, &field);)
    if (field.number == NODE_INPUT && index-- == 0) return field.content;
  return text("");
}

Bytes attribute_of(const Node *node, const char *name) {
  Field field;
  for (Bytes rest = node->definition; next_field(&rest, &field);)
    if (field.number == NODE_ATTRIBUTE && equal(find_field(field.content, ENTRY_KEY), text(name)))
      return find_field(field.content, ENTRY_VALUE);
  return text("");
}
