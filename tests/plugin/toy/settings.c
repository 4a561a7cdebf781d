// The environment variables that every build of the toy family reads.
//
// TOY_DISABLE_FAST_RELU cures the `switch` build. The others do nothing: they are the crowd that a
// search for a cure has to get through, and include paths and addresses that it must not try.
#include <stdlib.h>
#include <string.h>

#include "toy.h"

static const char *const NAMES[] = {
    "TOY_ALLOCATOR_DEBUG", "TOY_ALLOW_HALF_ACCUMULATION", "TOY_ASYNC_COPY", "TOY_BATCH_COMMANDS",
    "TOY_BLOCK_SIZE", "TOY_CACHE_DIR", "TOY_CACHE_KERNELS", "TOY_CHECK_BOUNDS",
    "TOY_CHECK_NUMERICS", "TOY_COLOR_LOGS", "TOY_COMMAND_QUEUE_DEPTH", "TOY_CONFIG_FILE",
    "TOY_DEBUG", "TOY_DETERMINISTIC", "TOY_DISABLE_ARENA", "TOY_DISABLE_AUTOTUNE",
    "TOY_DISABLE_FAST_GATHER", "TOY_DISABLE_FAST_MATMUL", "TOY_DISABLE_FAST_RELU",
    "TOY_DISABLE_FAST_TANH", "TOY_DISABLE_FUSION", "TOY_DISABLE_LAYOUT_PASS",
    "TOY_DISABLE_PREFETCH", "TOY_DISABLE_SIMD", "TOY_DISABLE_WEIGHT_CACHE", "TOY_DUMP_GRAPHS",
    "TOY_DUMP_PATH", "TOY_EAGER_FLUSH", "TOY_ENABLE_COUNTERS", "TOY_ENABLE_HUGE_PAGES",
    "TOY_ENABLE_PEER_ACCESS", "TOY_ENABLE_PIPELINING", "TOY_ENABLE_TRACING", "TOY_ENABLE_WINOGRAD",
    "TOY_EVENT_POLLING", "TOY_FLUSH_DENORMALS", "TOY_FORCE_SYNC", "TOY_KERNEL_TIMING",
    "TOY_LAZY_INIT", "TOY_LOG_FILE", "TOY_LOG_LEVEL", "TOY_LOW_POWER", "TOY_MAX_STREAMS",
    "TOY_MEMORY_POOL", "TOY_METRICS_PORT", "TOY_NO_BANNER", "TOY_NO_INPLACE", "TOY_NUM_THREADS",
    "TOY_PIN_MEMORY", "TOY_POISON_FREED", "TOY_PRECISE_DIVISION", "TOY_PROFILE", "TOY_PROXY_HOST",
    "TOY_QUIET", "TOY_RELU_STATISTICS", "TOY_REUSE_BUFFERS", "TOY_SERVER_ADDRESS", "TOY_SPIN_WAIT",
    "TOY_STRICT_SHAPES", "TOY_TELEMETRY_URL", "TOY_TURN_OFF_TILING", "TOY_USE_LEGACY_SCHEDULER",
    "TOY_VERBOSE", "TOY_ZERO_NEW_BUFFERS",
};

static bool on[LENGTH(NAMES)];

void read_settings(void) {
  for (size_t i = 0; i < LENGTH(NAMES); i++) {
    const char *value = getenv(NAMES[i]);
    on[i] = value && *value && strcmp(value, "0") != 0;
  }
}

bool setting_is_on(const char *name) {
  for (size_t i = 0; i < LENGTH(NAMES); i++)
    if (strcmp(NAMES[i], name) == 0) return on[i];
  return false;
}
