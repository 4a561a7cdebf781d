// The entry points that every build has, and its platform of one device.
#include "toy.h"

typedef const SP_Platform *Platform;

static void create_executor(Platform platform, SE_CreateStreamExecutorParams *params,
                            TF_Status *s) {
  describe_executor(params->stream_executor);
}

static void count_devices(Platform platform, int *count, TF_Status *s) { *count = 1; }

static void create_device(Platform platform, SE_CreateDeviceParams *params, TF_Status *s) {
  *params->device = (SP_Device){
      .struct_size = SP_DEVICE_STRUCT_SIZE,
      .ordinal = params->ordinal,
      .hardware_name = FAMILY.hardware,
  };
}

static void create_device_fns(Platform platform, SE_CreateDeviceFnsParams *params, TF_Status *s) {
  *params->device_fns = (SP_DeviceFns){.struct_size = SP_DEVICE_FNS_STRUCT_SIZE};
}

static uint64_t nanoseconds(SP_Timer timer) { return 0; }

static void create_timer_fns(Platform platform, SP_TimerFns *fns, TF_Status *s) {
  *fns = (SP_TimerFns){.struct_size = SP_TIMER_FNS_STRUCT_SIZE, .nanoseconds = nanoseconds};
}

static void destroy_executor(Platform platform, SP_StreamExecutor *executor) {}
static void destroy_device(Platform platform, SP_Device *device) {}
static void destroy_device_fns(Platform platform, SP_DeviceFns *fns) {}
static void destroy_timer_fns(Platform platform, SP_TimerFns *fns) {}
static void destroy_platform(SP_Platform *platform) {}
static void destroy_platform_fns(SP_PlatformFns *fns) {}

EXPORT void SE_InitPlugin(SE_PlatformRegistrationParams *params, TF_Status *status) {
  read_settings();
  fault_on_load();
  *params->platform = (SP_Platform){
      .struct_size = SP_PLATFORM_STRUCT_SIZE,
      .name = FAMILY.platform,
      .type = FAMILY.device_type,
      .use_bfc_allocator = FAMILY.pooled,
      .force_memory_growth = true,  // Or the pool would claim all of the host's memory.
  };
  *params->platform_fns = (SP_PlatformFns){
      .struct_size = SP_PLATFORM_FNS_STRUCT_SIZE,
      .get_device_count = count_devices,
      .create_device = create_device,
      .destroy_device = destroy_device,
      .create_device_fns = create_device_fns,
      .destroy_device_fns = destroy_device_fns,
      .create_stream_executor = create_executor,
      .destroy_stream_executor = destroy_executor,
      .create_timer_fns = create_timer_fns,
      .destroy_timer_fns = destroy_timer_fns,
  };
  params->destroy_platform = destroy_platform;
  params->destroy_platform_fns = destroy_platform_fns;
}

// Every op without a kernel here falls back to the CPU.
EXPORT void TF_InitKernel(void) { register_kernels(); }
