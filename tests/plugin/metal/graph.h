// A GraphDef's nodes, as views into its bytes.
#ifndef GRAPH_H
#define GRAPH_H

#include "wire.h"

// The numbers of the fields in TensorFlow's GraphDef, NodeDef, attribute entries and AttrValue.
enum { GRAPH_NODE = 1 };
enum { NODE_NAME = 1, NODE_OP, NODE_INPUT, NODE_DEVICE, NODE_ATTRIBUTE };
enum { ENTRY_KEY = 1, ENTRY_VALUE };
enum { VALUE_LIST = 1, VALUE_STRING, VALUE_INTEGER, VALUE_TYPE = 6 };

typedef struct Node {
  Bytes definition, name, op, device;
  int readers;     // Control inputs count too.
  bool preserved;  // TensorFlow needs this node to stay, as it does a graph's outputs.
  bool absorbed;   // A later node's fused kernel does this node's work.
  // Where this node becomes a fused one: the product and the BiasAdd, which may be this node.
  const struct Node *product, *bias_add;
} Node;

typedef struct {
  Node *nodes, **by_name;
  size_t count;
} Graph;

// graph.c

Graph read_graph(Bytes definition);
void free_graph(Graph graph);
// Takes a node's name or an input such as "^name" or "name:1". Returns NULL where there is none.
Node *find_node(Graph graph, Bytes name);
bool is_control(Bytes input);
Bytes input_of(const Node *node, int index);
// The AttrValue; empty where the node has none.
Bytes attribute_of(const Node *node, const char *name);

// fusion.c

void mark_fusions(Graph graph);
Writer write_fused_node(const Node *node);

#endif
