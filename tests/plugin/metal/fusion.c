// Turns MatMul or Conv2D, then BiasAdd, then perhaps Relu into one node.
//
// The fused ops are TensorFlow's own, which it also runs on the CPU when there is no plugin.
#define _GNU_SOURCE  // For memmem.
#include <string.h>

#include "graph.h"
#include "metal.h"

static bool is(const Node *node, const char *op) { return node && equal(node->op, text(op)); }

static bool can_fuse(const Node *node) {
  Bytes type = find_field(attribute_of(node, "T"), VALUE_TYPE);
  Bytes format = find_field(attribute_of(node, "data_format"), VALUE_STRING);
  return memmem(node->device.data, node->device.size, "GPU:", 4) &&
         equal(type, (Bytes){&(char){TF_FLOAT}, 1}) && !equal(format, text("NCHW"));
}

// The node that gives `reader` its first input, if nothing else needs that value.
static Node *absorbable_input(Graph graph, const Node *reader) {
  Node *node = find_node(graph, input_of(reader, 0));
  return node && node->readers == 1 && !node->preserved && can_fuse(node) ? node : NULL;
}

static void mark_fusion(Graph graph, Node *last, Node *bias_add) {
  Node *product = is(bias_add, "BiasAdd") ? absorbable_input(graph, bias_add) : NULL;
  if (!is(product, "MatMul") && !is(product, "Conv2D")) return;
  last->product = product;
  last->bias_add = bias_add;
  product->absorbed = true;
  bias_add->absorbed = bias_add != last;
}

// The longer pattern goes first, so that the shorter one does not take its nodes.
void mark_fusions(Graph graph) {
  for (Node *node = graph.nodes; node < graph.nodes + graph.count; node++)
    if (is(node, "Relu") && can_fuse(node)) mark_fusion(graph, node, absorbable_input(graph, node));
  for (Node *node = graph.nodes; node < graph.nodes + graph.count; node++)
    if (is(node, "BiasAdd") && !node->absorbed && can_fuse(node)) mark_fusion(graph, node, node);
}

static void write_control_inputs(Writer *writer, const Node *node) {
  for (int i = 0; input_of(node, i).size; i++)
    if (is_control(input_of(node, i))) write_bytes(writer, NODE_INPUT, input_of(node, i));
}

static void write_attribute(Writer *writer, const char *name, Writer value) {
  Writer entry = {0};
  write_bytes(&entry, ENTRY_KEY, text(name));
  write_message(&entry, ENTRY_VALUE, value);
  write_message(writer, NODE_ATTRIBUTE, entry);
}

static void write_list_attribute(Writer *writer, const char *name, Writer list) {
  Writer value = {0};
  write_message(&value, VALUE_LIST, list);
  write_attribute(writer, name, value);
}

static void copy_attributes(Writer *writer, const Node *product) {
  const char *const names[] = {"T",       "transpose_a", "transpose_b", "strides",
                               "padding", "dilations",   "data_format", "explicit_paddings"};
  for (size_t i = 0; i < LENGTH(names); i++) {
    Writer value = {0};
    write_raw(&value, attribute_of(product, names[i]));
    if (value.size) write_attribute(writer, names[i], value);
  }
}

static void write_fusion_attributes(Writer *writer, const Node *node) {
  Writer count = {0}, ops = {0}, types = {0};
  write_integer(&count, VALUE_INTEGER, 1);
  write_attribute(writer, "num_args", count);
  write_bytes(&ops, VALUE_STRING, node->bias_add->op);
  if (node != node->bias_add) write_bytes(&ops, VALUE_STRING, node->op);
  write_list_attribute(writer, "fused_ops", ops);
  if (!is(node->product, "Conv2D")) return;
  write_integer(&types, VALUE_TYPE, TF_FLOAT);
  write_list_attribute(writer, "TArgs", types);
}

// It keeps the last node's name, so that the readers need no change.
Writer write_fused_node(const Node *node) {
  Writer writer = {0};
  const char *op = is(node->product, "Conv2D") ? "_FusedConv2D" : "_FusedMatMul";
  write_bytes(&writer, NODE_NAME, node->name);
  write_bytes(&writer, NODE_OP, text(op));
  write_bytes(&writer, NODE_DEVICE, node->device);
  write_bytes(&writer, NODE_INPUT, input_of(node->product, 0));
  write_bytes(&writer, NODE_INPUT, input_of(node->product, 1));
  write_bytes(&writer, NODE_INPUT, input_of(node->bias_add, 1));
  write_control_inputs(&writer, node->product);
  write_control_inputs(&writer, node->bias_add);
  if (node != node->bias_add) write_control_inputs(&writer, node);
  copy_attributes(&writer, node->product);
  write_fusion_attributes(&writer, node);
  return writer;
}
