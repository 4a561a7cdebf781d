// The graph optimizer's entry point.
#include <stdlib.h>

#include "graph.h"
#include "metal.h"

#include "tensorflow/c/experimental/grappler/grappler.h"

static void mark_preserved(Graph graph, const TF_GrapplerItem *item, TF_Status *status) {
  int count = 0;
  size_t bytes = 0;
  TF_GetNodesToPreserveListSize(item, &count, &bytes, status);
  if (count == 0) return;
  char **names = calloc(count, sizeof *names), *storage = malloc(bytes);
  size_t *lengths = calloc(count, sizeof *lengths);
  TF_GetNodesToPreserveList(item, names, lengths, count, storage, bytes, status);
  for (int i = 0; i < count && TF_GetCode(status) == TF_OK; i++) {
    Node *node = find_node(graph, (Bytes){names[i], lengths[i]});
    if (node) node->preserved = true;
  }
  free(names);
  free(lengths);
  free(storage);
}

static Writer write_graph(Bytes original, Graph graph) {
  Writer writer = {0};
  const Node *next = graph.nodes;
  for (Field field; next_field(&original, &field);) {
    const Node *node = field.number == GRAPH_NODE ? next++ : NULL;
    if (node && node->product) write_message(&writer, GRAPH_NODE, write_fused_node(node));
    else if (!node || !node->absorbed) write_raw(&writer, field.whole);
  }
  return writer;
}

static void free_buffer(void *data, size_t length) { free(data); }

static void optimize(void *optimizer, const TF_Buffer *before, const TF_GrapplerItem *item,
                     TF_Buffer *after, TF_Status *status) {
  Bytes original = {before->data, before->length};
  Graph graph = read_graph(original);
  mark_preserved(graph, item, status);
  if (!setting_is_on("TURN_OFF_REMAPPER")) mark_fusions(graph);
  Writer writer = write_graph(original, graph);
  *after = (TF_Buffer){writer.data, writer.size, free_buffer};
  free_graph(graph);
}

EXPORT void TF_InitGraph(TP_OptimizerRegistrationParams *params, TF_Status *status) {
  params->struct_size = TP_OPTIMIZER_REGISTRATION_PARAMS_STRUCT_SIZE;
  params->device_type = FAMILY.device_type;
  // Apple's plugin turns off these two of TensorFlow's passes, which assume an NVIDIA GPU.
  *params->optimizer_configs = (TP_OptimizerConfigs){
      .struct_size = TP_OPTIMIZER_CONFIGS_STRUCT_SIZE,
      .layout_optimizer = TF_TriState_Off,
      .remapping = TF_TriState_Off,
  };
  *params->optimizer =
      (TP_Optimizer){.struct_size = TP_OPTIMIZER_STRUCT_SIZE, .optimize_func = optimize};
}
