// Functions of two float32 tensors, with broadcasting.
#include "metal.h"

// Maximum and Minimum are written so that NaN passes through.
#define FUNCTIONS(X)                      \
  X(AddV2, x + y)                         \
  X(DivNoNan, y == 0 ? 0 : x / y)         \
  X(Maximum, x > y || x != x ? x : y)     \
  X(Minimum, x < y || x != x ? x : y)     \
  X(Mul, x * y)                           \
  X(RealDiv, x / y)                       \
  X(SigmoidGrad, y * x * (1 - x))         \
  X(SquaredDifference, (x - y) * (x - y)) \
  X(Sub, x - y)                           \
  X(TanhGrad, y * (1 - x * x))

typedef struct {
  Walk walk;
  const float *x, *y;
  float *z;
} Zip;

typedef struct {
  const float *data;
  int rank;
  int64_t dims[MAX_RANK];
} Operand;

static bool read_operand(Call *call, int index, Operand *operand) {
  TF_Tensor *tensor = input(call, index);
  if (!tensor) return false;
  operand->data = TF_TensorData(tensor);
  operand->rank = copy_dims(tensor, operand->dims);
  return true;
}

// Shapes are aligned at their ends, so `inner` counts the dimensions after the one that is meant.
static int64_t size_of(const Operand *operand, int inner) {
  return inner < operand->rank ? operand->dims[operand->rank - 1 - inner] : 1;
}

static int64_t stride_of(const Operand *operand, int inner) {
  if (size_of(operand, inner) == 1) return 0;
  return product_of(operand->dims + operand->rank - inner, inner);
}

static void broadcast(Call *call, Work *work, const Operand *x, const Operand *y) {
  Zip job = {.x = x->data, .y = y->data};
  int rank = x->rank > y->rank ? x->rank : y->rank;
  int64_t dims[MAX_RANK];
  for (int i = 0, inner = rank - 1; i < rank; i++, inner--) {
    int64_t left = size_of(x, inner), right = size_of(y, inner);
    dims[i] = left == 1 ? right : left;
    if (!require(call, right == 1 || right == dims[i], "required broadcastable shapes") ||
        !add_dimension(call, &job.walk, dims[i], stride_of(x, inner), stride_of(y, inner)))
      return;
  }
  TF_Tensor *z = output(call, dims, rank);
  if (!z) return;
  job.z = TF_TensorData(z);
  LAUNCH(work, job);
}

static void zip(Call *call, Work *work) {
  Operand x, y;
  if (read_operand(call, 0, &x) && read_operand(call, 1, &y)) broadcast(call, work, &x, &y);
}

// Steps that are constants let the compiler vectorise the loop.
#define ROW(formula, x_step, y_step)              \
  for (int64_t j = 0; j < columns; j++) {         \
    float x = xs[j * x_step], y = ys[j * y_step]; \
    zs[j] = formula;                              \
  }

#define DEFINE(Op, formula)                                                     \
  WORK(zip_##Op, Zip) {                                                         \
    int64_t rows = walk_rows(&job.walk), columns = walk_columns(&job.walk);     \
    bool x_moves = walk_step(&job.walk, 0), y_moves = walk_step(&job.walk, 1);  \
    for (int64_t row = 0; row < rows; row++) {                                  \
      const float *xs = job.x + walk_start(&job.walk, 0, row);                  \
      const float *ys = job.y + walk_start(&job.walk, 1, row);                  \
      float *zs = job.z + row * columns;                                        \
      if (x_moves && y_moves) ROW(formula, 1, 1)                                \
      else if (x_moves) ROW(formula, 1, 0)                                      \
      else ROW(formula, 0, 1)                                                   \
    }                                                                           \
  }                                                                             \
  KERNEL(metal_##Op) { zip(call, zip_##Op); }
FUNCTIONS(DEFINE)

KERNEL(metal_bias_add) {
  Operand x, bias;
  if (!read_operand(call, 0, &x) || !read_operand(call, 1, &bias)) return;
  int axis = call->attributes->channels_first ? 1 : x.rank - 1;
  if (!require(call, x.rank >= 2 && bias.rank == 1 && bias.dims[0] == x.dims[axis],
               "the bias must have one value for each channel"))
    return;
  while (bias.rank < x.rank - axis) bias.dims[bias.rank++] = 1;
  broadcast(call, zip_AddV2, &x, &bias);
}

// From the last input to the first, which is not the CPU's order.
KERNEL(metal_add_n) {
  int last = TF_NumInputs(call->context) - 1;
  TF_Tensor *start = input(call, last), *sum = start ? output_like(call, start) : NULL;
  if (!sum) return;
  Zip job = {.x = TF_TensorData(sum), .z = TF_TensorData(sum)};
  add_dimension(call, &job.walk, TF_TensorElementCount(sum), 1, 1);
  launch_copy(job.z, TF_TensorData(start), TF_TensorByteSize(sum));
  for (int i = last - 1; i >= 0; i--) {
    TF_Tensor *term = input(call, i);
    if (!term || !require(call, same_shape(term, sum), "the inputs' shapes differ")) return;
    job.y = TF_TensorData(term);
    LAUNCH(zip_AddV2, job);
    disown_last(call);  // There may be more inputs than a call can hold.
  }
}

void register_arithmetic_kernels(void) {
#define REGISTER(Op, formula) register_kernel(#Op, metal_##Op, "T", TF_FLOAT, NULL);
  FUNCTIONS(REGISTER)
  register_kernel("Add", metal_AddV2, "T", TF_FLOAT, NULL);
  register_kernel("AddN", metal_add_n, "T", TF_FLOAT, NULL);
  register_kernel("BiasAdd", metal_bias_add, "T", TF_FLOAT, NULL);
}
