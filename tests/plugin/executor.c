// TensorFlow's calls for memory, copies, streams and events, in terms of the family's own.
//
// Every stream that TensorFlow makes is the family's one stream, so none has to wait for another.
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "toy.h"

typedef const SP_Device *Device;
typedef SP_DeviceMemoryBase Memory;

static void *host_allocate(Device device, uint64_t size) {
  void *memory;
  return posix_memalign(&memory, POOL_ALIGNMENT, size) ? NULL : memory;
}

static void host_deallocate(Device device, void *memory) { free(memory); }

static void allocate(Device device, uint64_t size, int64_t space, Memory *memory) {
  memory->struct_size = SP_DEVICE_MEMORY_BASE_STRUCT_SIZE;
  memory->opaque = device_allocate(size);
  memory->size = size;
}

static void deallocate(Device device, Memory *memory) { device_free(memory->opaque); }

static TF_Bool allocator_stats(Device device, SP_AllocatorStats *stats) { return false; }

static TF_Bool memory_usage(Device device, int64_t *available, int64_t *total) {
  *available = *total = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return true;
}

static void await_device(Device device, TF_Status *s) { await_finished(launched_count()); }

static void read_queued(Device device, SP_Stream stream, void *to, const Memory *from,
                        uint64_t size, TF_Status *s) {
  launch_copy(to, from->opaque, size);
}

static void write_queued(Device device, SP_Stream stream, Memory *to, const void *from,
                         uint64_t size, TF_Status *s) {
  launch_copy(to->opaque, from, size);
}

static void copy_queued(Device device, SP_Stream stream, Memory *to, const Memory *from,
                        uint64_t size, TF_Status *s) {
  launch_copy(to->opaque, from->opaque, size);
}

static void read_now(Device device, void *to, const Memory *from, uint64_t size, TF_Status *s) {
  launch_copy(to, from->opaque, size);
  await_device(device, s);
}

static void write_now(Device device, Memory *to, const void *from, uint64_t size, TF_Status *s) {
  launch_copy(to->opaque, from, size);
  await_device(device, s);
}

static void copy_now(Device device, Memory *to, const Memory *from, uint64_t size, TF_Status *s) {
  launch_copy(to->opaque, from->opaque, size);
  await_device(device, s);
}

static void fill_zero(Device device, SP_Stream stream, Memory *to, uint64_t size, TF_Status *s) {
  launch_fill(to->opaque, 0, size);
}

static void fill_bytes(Device device, SP_Stream stream, Memory *to, uint8_t byte, uint64_t size,
                       TF_Status *s) {
  launch_fill(to->opaque, byte * 0x01010101u, size);
}

static void fill_words(Device device, SP_Stream stream, Memory *to, uint32_t word, uint64_t size,
                       TF_Status *s) {
  launch_fill(to->opaque, word, size);
}

typedef struct {
  SE_StatusCallbackFn function;
  void *argument;
} Callback;

WORK(run_callback, Callback) {
  TF_Status *status = TF_NewStatus();
  job.function(job.argument, status);
  TF_DeleteStatus(status);
}

static TF_Bool call_back(Device device, SP_Stream stream, SE_StatusCallbackFn function,
                         void *argument) {
  LAUNCH(run_callback, (Callback){function, argument});
  return true;
}

static void create_stream(Device device, SP_Stream *stream, TF_Status *s) { *stream = malloc(1); }
static void destroy_stream(Device device, SP_Stream stream) { free(stream); }
static void order_streams(Device device, SP_Stream later, SP_Stream earlier, TF_Status *s) {}
static void order_after_event(Device device, SP_Stream stream, SP_Event event, TF_Status *s) {}
static void stream_status(Device device, SP_Stream stream, TF_Status *s) {}
static void await_stream(Device device, SP_Stream stream, TF_Status *s) { await_device(device, s); }

struct SP_Event_st {
  _Atomic uint64_t launched;  // The event is complete once this much work has finished.
};

static void create_event(Device device, SP_Event *event, TF_Status *s) {
  *event = calloc(1, sizeof **event);
}

static void destroy_event(Device device, SP_Event event) { free(event); }

static void record_event(Device device, SP_Stream stream, SP_Event event, TF_Status *s) {
  event->launched = launched_count();
}

static SE_EventStatus event_status(Device device, SP_Event event) {
  return finished_count() >= event->launched ? SE_EVENT_COMPLETE : SE_EVENT_PENDING;
}

static void await_event(Device device, SP_Event event, TF_Status *s) {
  await_finished(event->launched);
}

static void create_timer(Device device, SP_Timer *timer, TF_Status *s) { *timer = malloc(1); }
static void destroy_timer(Device device, SP_Timer timer) { free(timer); }
static void queue_timer(Device device, SP_Stream stream, SP_Timer timer, TF_Status *s) {}

void describe_executor(SP_StreamExecutor *executor) {
  *executor = (SP_StreamExecutor){
      .struct_size = SP_STREAMEXECUTOR_STRUCT_SIZE,
      .allocate = allocate,
      .deallocate = deallocate,
      .host_memory_allocate = host_allocate,
      .host_memory_deallocate = host_deallocate,
      .get_allocator_stats = allocator_stats,
      .device_memory_usage = memory_usage,
      .create_stream = create_stream,
      .destroy_stream = destroy_stream,
      .create_stream_dependency = order_streams,
      .get_stream_status = stream_status,
      .create_event = create_event,
      .destroy_event = destroy_event,
      .get_event_status = event_status,
      .record_event = record_event,
      .wait_for_event = order_after_event,
      .create_timer = create_timer,
      .destroy_timer = destroy_timer,
      .start_timer = queue_timer,
      .stop_timer = queue_timer,
      .memcpy_dtoh = read_queued,
      .memcpy_htod = write_queued,
      .memcpy_dtod = copy_queued,
      .sync_memcpy_dtoh = read_now,
      .sync_memcpy_htod = write_now,
      .sync_memcpy_dtod = copy_now,
      .block_host_for_event = await_event,
      .block_host_until_done = await_stream,
      .synchronize_all_activity = await_device,
      .mem_zero = fill_zero,
      .memset = fill_bytes,
      .memset32 = fill_words,
      .host_callback = call_back,
  };
}
