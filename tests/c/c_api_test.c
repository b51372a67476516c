#include <raglan/c_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(bool holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\nThe last error was: %s\n", line, text, raglan_last_error());
  exit(1);
}

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == RAGLAN_OK)
#define REFUSED(call, status, words) CHECK((call) == (status) && strstr(raglan_last_error(), words) != NULL)
#define HOLDS(tensor, type, ...) CHECK(holds(tensor, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))

static bool holds(const raglan_tensor* tensor, const void* values, size_t bytes) {
  const DLTensor dl = raglan_tensor_dl(tensor);
  size_t size = dl.dtype.bits / 8;
  for (int axis = 0; axis < dl.ndim; ++axis) size *= (size_t)dl.shape[axis];
  return (bool)(size == bytes && memcmp(dl.data, values, bytes) == 0);
}

static DLTensor floats(float* data, int64_t* size) {
  return (DLTensor){
      .data = data, .device = {kDLCPU, 0}, .ndim = 1, .dtype = {kDLFloat, 32, 1}, .shape = size};
}

/* [1, 2, 6], [], [5] */
static raglan_tensor* three_sequences(void) {
  static float values[] = {1, 2, 6, 5};
  const DLTensor dl = floats(values, (int64_t[]){4});
  raglan_lod* lod = NULL;
  raglan_tensor* x = NULL;
  OK(raglan_lod_from_offsets64(&lod, NULL, (int64_t[]){0, 3, 3, 4}, 4));
  OK(raglan_tensor_view(&x, &dl, lod, true));
  raglan_lod_free(lod);
  return x;
}

static void lods_nest_and_are_checked(void) {
  raglan_lod* outer = NULL;
  raglan_lod* both = NULL;
  OK(raglan_lod_from_offsets32(&outer, NULL, (int32_t[]){0, 1, 2}, 3));
  REFUSED(raglan_lod_from_offsets32(&both, outer, (int32_t[]){0, 4}, 2), RAGLAN_INVALID_LOD, "level 0");
  REFUSED(raglan_lod_from_offsets32(&both, NULL, (int32_t[]){0, 4, 3}, 3), RAGLAN_INVALID_LOD, "3");
  REFUSED(raglan_lod_from_offsets64(&both, NULL, NULL, 2), RAGLAN_INVALID_ARGUMENT, "offsets is null");
  CHECK(both == NULL);
  OK(raglan_lod_from_offsets64(&both, outer, (int64_t[]){0, 4, 1LL << 40}, 3));
  raglan_lod_free(outer);
  CHECK(raglan_lod_depth(both) == 2 && raglan_lod_entries(both, 1) == 2);
  CHECK(raglan_lod_offsets(both, 1)[2] == 1LL << 40 && raglan_lod_offsets(both, 2) == NULL);
  raglan_lod_free(both);

  REFUSED(raglan_lod_from_lengths64(&outer, NULL, (int64_t[]){-1}, 1), RAGLAN_INVALID_LOD, "position 0");
  OK(raglan_lod_from_lengths64(&outer, NULL, (int64_t[]){2}, 1));
  OK(raglan_lod_from_lengths32(&both, outer, (int32_t[]){3, 4}, 2));
  CHECK(raglan_lod_offsets(both, -1)[2] == 7);
  CHECK(strcmp(raglan_status_name(RAGLAN_INVALID_LOD), "invalid_lod") == 0);
  raglan_lod_free(outer);
  raglan_lod_free(both);
}

static void each_form_gives_the_same(void) {
  raglan_tensor* x = three_sequences();
  raglan_sequence_pool_options options = RAGLAN_SEQUENCE_POOL_OPTIONS;
  options.pad_value = raglan_integer(-1);
  raglan_tensor* out = NULL;
  raglan_tensor* where = NULL;
  OK(raglan_sequence_pool_with_max_index(&out, &where, x, RAGLAN_POOL_TYPE_MAX, &options, NULL));
  HOLDS(out, float, 6, -1, 5);
  HOLDS(where, int32_t, 2, -1, 3);
  raglan_tensor_free(out);

  raglan_spec* spec = NULL;
  OK(raglan_sequence_pool_spec(&spec, x, RAGLAN_POOL_TYPE_SUM, NULL));
  CHECK(raglan_spec_dl(spec).shape[0] == 3 && raglan_spec_lod(spec) == NULL);
  OK(raglan_tensor_empty(&out, spec, NULL));
  OK(raglan_sequence_pool_into(out, x, RAGLAN_POOL_TYPE_MEAN, NULL, NULL));
  HOLDS(out, float, 3, 0, 5);
  raglan_spec_free(spec);
  raglan_tensor_free(out);
  raglan_tensor_free(where);
  raglan_tensor_free(x);
}

static void refusals_are_statuses(void) {
  raglan_tensor* x = three_sequences();
  raglan_tensor* out = NULL;
  raglan_sequence_pool_options options = RAGLAN_SEQUENCE_POOL_OPTIONS;
  REFUSED(raglan_sequence_pool(&out, NULL, 0, NULL, NULL), RAGLAN_INVALID_ARGUMENT,
          "sequence_pool: x is null");
  REFUSED(raglan_sequence_pool(NULL, x, 0, NULL, NULL), RAGLAN_INVALID_ARGUMENT, "out is null");
  REFUSED(raglan_sequence_pool(&out, x, 256, NULL, NULL), RAGLAN_INVALID_ARGUMENT, "pool_type is 256");
  REFUSED(raglan_sequence_pool_with_max_index(&out, NULL, x, RAGLAN_POOL_TYPE_MAX, NULL, NULL),
          RAGLAN_INVALID_ARGUMENT, "max_index is null");
  REFUSED(raglan_relu_into(x, x, NULL), RAGLAN_INVALID_ARGUMENT, "read-only");
  REFUSED(raglan_fill_constant(&out, (int64_t[]){1LL << 58}, 1, RAGLAN_INT8, raglan_real(0), NULL),
          RAGLAN_OUT_OF_MEMORY, "fill_constant");
  options.fields = 0;
  REFUSED(raglan_sequence_pool(&out, x, 0, &options, NULL), RAGLAN_INVALID_ARGUMENT, "macro");
  options.fields = 99;
  REFUSED(raglan_sequence_pool(&out, x, 0, &options, NULL), RAGLAN_UNSUPPORTED, "99 fields");

  DLTensor dl = raglan_tensor_dl(x);
  dl.dtype = (DLDataType){kDLComplex, 64, 1};
  REFUSED(raglan_tensor_view(&out, &dl, NULL, true), RAGLAN_INVALID_DTYPE, "complex64");
  dl.device.device_type = kDLVulkan;
  REFUSED(raglan_tensor_view(&out, &dl, NULL, true), RAGLAN_UNSUPPORTED, "device");
  CHECK(out == NULL);
  raglan_tensor_free(x);
}

static void an_older_programs_options_end_early(void) {
  raglan_tensor* x = three_sequences();
  raglan_scale_options options = RAGLAN_SCALE_OPTIONS;
  options.scale = raglan_real(2);
  options.bias = raglan_real(100);
  options.fields = 1;
  raglan_tensor* out = NULL;
  OK(raglan_scale(&out, x, &options, NULL));
  HOLDS(out, float, 2, 4, 12, 10);
  raglan_tensor_free(out);
  raglan_tensor_free(x);
}

static void lists_and_tables_make_a_round_trip(void) {
  raglan_tensor* x = three_sequences();
  raglan_rank_table* table = NULL;
  raglan_tensor_list* steps = NULL;
  raglan_tensor* back = NULL;
  OK(raglan_lod_rank_table(&table, x, NULL, NULL));
  CHECK(raglan_rank_table_size(table) == 3 && raglan_rank_table_indices(table)[1] == 2);
  CHECK(raglan_rank_table_longest(table) == 3 && raglan_rank_table_longer_than(table, 0) == 2);
  CHECK(raglan_lod_entries(raglan_rank_table_lod(table), -1) == 3);
  OK(raglan_lod_tensor_to_array(&steps, x, table, NULL));
  CHECK(raglan_tensor_list_size(steps) == 3 && raglan_tensor_list_at(steps, 3) == NULL);
  HOLDS(raglan_tensor_list_at(steps, 0), float, 1, 5);
  OK(raglan_array_to_lod_tensor(&back, steps, table, NULL));
  HOLDS(back, float, 1, 2, 6, 5);
  CHECK(raglan_lod_offsets(raglan_tensor_lod(back), 0)[2] == 3);
  raglan_tensor_free(back);
  raglan_tensor_list_free(steps);
  raglan_rank_table_free(table);
  raglan_tensor_free(x);
}

static void count_deletion(DLManagedTensorVersioned* managed) { ++*(int*)managed->manager_ctx; }

static void a_managed_tensor_lives_as_long_as_its_views(void) {
  int deletions = 0;
  float values[] = {9, 1, 2, 3};
  DLManagedTensorVersioned managed = {{1, 0}, &deletions, count_deletion, 0, floats(values, (int64_t[]){2})};
  managed.dl_tensor.byte_offset = 3 * sizeof(float);
  managed.dl_tensor.strides = (int64_t[]){-2};
  raglan_tensor* other = three_sequences();
  raglan_tensor* x = NULL;
  REFUSED(raglan_tensor_from_dlpack(&x, &managed, raglan_tensor_lod(other)), RAGLAN_INVALID_LOD, "managed");
  OK(raglan_tensor_from_dlpack(&x, &managed, NULL));

  raglan_tensor* copy = NULL;
  DLManagedTensorVersioned* shared = NULL;
  OK(raglan_tensor_clone(&copy, x, NULL));
  HOLDS(copy, float, 3, 1);
  OK(raglan_tensor_to_dlpack(&shared, x));
  raglan_tensor_free(x);
  CHECK(deletions == 0 && shared->dl_tensor.data == values + 3);
  shared->deleter(shared);
  CHECK(deletions == 1);
  raglan_tensor_free(copy);
  raglan_tensor_free(other);
}

static void initializers_nest(void) {
  const raglan_scalar seven = raglan_integer(7);
  raglan_init_constant_options constant = RAGLAN_INIT_CONSTANT_OPTIONS;
  constant.value = &seven;
  raglan_initializer* parts[2] = {NULL, NULL};
  raglan_initializer* mixed = NULL;
  OK(raglan_init_xavier(&parts[0], NULL));
  OK(raglan_init_constant(&parts[1], &constant));
  OK(raglan_init_mixed(&mixed, (const char*[]){"fc", ".*"}, 2,
                       (const raglan_initializer*[]){parts[0], parts[1]}, 2));
  raglan_initializer_free(parts[0]);
  raglan_initializer_free(parts[1]);

  raglan_initialize_options options = RAGLAN_INITIALIZE_OPTIONS;
  options.name = "conv_weight";
  options.dtype = RAGLAN_FLOAT64;
  raglan_tensor* out = NULL;
  OK(raglan_initialize(&out, mixed, (int64_t[]){2}, 1, &options, NULL));
  HOLDS(out, double, 7, 7);
  raglan_tensor_free(out);
  raglan_initializer_free(mixed);
}

/* An allocator with a single block. Its state, `users`, counts the block's current users. */
static void* take_block(void* users, size_t bytes, size_t alignment) {
  static char block[1 << 23];
  if (*(int*)users > 0 || bytes + alignment > sizeof block) return NULL;
  ++*(int*)users;
  return block + (alignment - (uintptr_t)block % alignment);
}

static void return_block(void* users, void* memory, size_t bytes, size_t alignment) {
  (void)memory, (void)bytes, (void)alignment;
  --*(int*)users;
}

static void run_backwards(void* calls, int shares, void (*job)(void*, int), void* state) {
  ++*(int*)calls;
  while (shares > 0) job(state, --shares);
}

static void a_context_uses_the_callers_memory_and_threads(void) {
  int users = 0;
  int calls = 0;
  raglan_context_options options = RAGLAN_CONTEXT_OPTIONS;
  options.allocator = &(raglan_allocator){&users, take_block, return_block};
  options.thread_pool = &(raglan_thread_pool){&calls, 3, run_backwards};
  raglan_context* context = NULL;
  raglan_tensor* out = NULL;
  OK(raglan_context_make(&context, &options));
  OK(raglan_fill_constant(&out, (int64_t[]){1 << 20}, 1, RAGLAN_FLOAT32, raglan_real(2), context));
  REFUSED(raglan_relu(&out, out, context), RAGLAN_OUT_OF_MEMORY, "relu");
  raglan_context_free(context);
  CHECK(users == 1 && calls == 1 && ((const float*)raglan_tensor_dl(out).data)[(1 << 20) - 1] == 2);
  raglan_tensor_free(out);
  CHECK(users == 0);
}

static void layers_are_made_once_and_called(void) {
  float values[] = {1, 2, 6, 5};
  float state[] = {10, 20, 30};
  const DLTensor views[] = {{values, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, (int64_t[]){4, 1}, NULL, 0},
                            {values, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, (int64_t[]){1, 1}, NULL, 0},
                            {state, {kDLCPU, 0}, 3, {kDLFloat, 32, 1}, (int64_t[]){1, 3, 1}, NULL, 0}};
  raglan_tensor* flat = three_sequences();
  raglan_tensor* x = NULL;
  raglan_tensor* one = NULL;
  raglan_tensor* h = NULL;
  OK(raglan_tensor_view(&x, &views[0], raglan_tensor_lod(flat), true));
  OK(raglan_tensor_view(&one, &views[1], NULL, true));
  OK(raglan_tensor_view(&h, &views[2], NULL, false));

  raglan_linear_options biased = RAGLAN_LINEAR_OPTIONS;
  biased.bias = one;
  raglan_linear* add_one = NULL;
  raglan_tensor* out = NULL;
  REFUSED(raglan_linear_make(&add_one, one, 2, NULL, NULL), RAGLAN_INVALID_ARGUMENT, "order");
  OK(raglan_linear_make(&add_one, one, RAGLAN_WEIGHT_ORDER_OUT_IN, &biased, NULL));
  OK(raglan_linear_call(&out, add_one, x, NULL));
  HOLDS(out, float, 2, 3, 7, 6);

  /* bfloat16 holds these small integers exactly, but int8 does not. */
  REFUSED(raglan_precision_named(&biased.precision, "int4"), RAGLAN_INVALID_ARGUMENT, "int4");
  OK(raglan_precision_named(&biased.precision, "bfloat16"));
  CHECK(biased.precision == RAGLAN_PRECISION_BFLOAT16);
  for (int is_int8 = 0; is_int8 < 2; ++is_int8) {
    raglan_linear* rounded = NULL;
    raglan_tensor* result = NULL;
    if (is_int8) biased.precision = RAGLAN_PRECISION_INT8;
    OK(raglan_linear_make(&rounded, one, RAGLAN_WEIGHT_ORDER_OUT_IN, &biased, NULL));
    OK(raglan_linear_call(&result, rounded, x, NULL));
    const float third = ((const float*)raglan_tensor_dl(result).data)[2];
    CHECK(third > 6.8F && third < 7.2F && (third != 7) == is_int8);
    raglan_tensor_free(result);
    raglan_linear_free(rounded);
  }

  raglan_recurrent_options options = RAGLAN_RECURRENT_OPTIONS;
  options.nonlinearity = RAGLAN_NONLINEARITY_RELU;
  const char* names[] = {"weight_ih_l0", "weight_hh_l0"};
  const raglan_tensor* weights[] = {one, one};
  raglan_recurrent* sums = NULL;
  REFUSED(raglan_recurrent_make(&sums, RAGLAN_RECURRENT_RNN, names, weights, 1, &options, NULL),
          RAGLAN_INVALID_ARGUMENT, "weight_hh_l0");
  OK(raglan_recurrent_make(&sums, RAGLAN_RECURRENT_RNN, names, weights, 2, &options, NULL));
  CHECK(raglan_recurrent_hidden_size(sums) == 1 && raglan_recurrent_num_layers(sums) == 1);
  CHECK(!raglan_recurrent_bidirectional(sums) && raglan_recurrent_input_size(NULL) == 0);
  CHECK(raglan_linear_input_size(add_one) == 1 && raglan_linear_output_size(NULL) == 0);
  raglan_spec* specs[2] = {NULL, NULL};
  REFUSED(raglan_recurrent_spec(&specs[0], &specs[1], NULL, sums, x, one, NULL), RAGLAN_INVALID_SHAPE, "h_0");
  REFUSED(raglan_recurrent_into(out, h, h, sums, x, NULL, NULL, NULL), RAGLAN_INVALID_ARGUMENT, "c_n");
  OK(raglan_recurrent_into(out, h, NULL, sums, x, h, NULL, NULL));
  HOLDS(out, float, 11, 13, 19, 35);
  HOLDS(h, float, 19, 20, 35);

  raglan_recurrent_free(sums);
  raglan_linear_free(add_one);
  raglan_tensor* made[] = {flat, x, one, h, out};
  for (int i = 0; i < 5; ++i) raglan_tensor_free(made[i]);
}

static void a_backward_function_gives_the_wanted_gradients(void) {
  raglan_tensor* x = three_sequences();
  raglan_tensor* maxima = NULL;
  raglan_tensor* x_grad = NULL;
  OK(raglan_sequence_pool(&maxima, x, RAGLAN_POOL_TYPE_MAX, NULL, NULL));
  raglan_sequence_pool_gradients gradients = RAGLAN_SEQUENCE_POOL_GRADIENTS;
  gradients.x_grad = &x_grad;
  gradients.out_grad = x;
  REFUSED(raglan_sequence_pool_backward(&gradients, x, RAGLAN_POOL_TYPE_MAX, NULL, NULL),
          RAGLAN_INVALID_SHAPE, "out_grad");
  CHECK(x_grad == NULL);
  gradients.out_grad = maxima;
  OK(raglan_sequence_pool_backward(&gradients, x, RAGLAN_POOL_TYPE_MAX, NULL, NULL));
  HOLDS(x_grad, float, 0, 0, 6, 5);
  CHECK(raglan_lod_entries(raglan_tensor_lod(x_grad), 0) == 3);

  raglan_tensor* made[] = {x, maxima, x_grad};
  for (int i = 0; i < 3; ++i) raglan_tensor_free(made[i]);
}

int main(void) {
  CHECK(raglan_c_api_version() == RAGLAN_C_API_VERSION);
  lods_nest_and_are_checked();
  each_form_gives_the_same();
  refusals_are_statuses();
  an_older_programs_options_end_early();
  lists_and_tables_make_a_round_trip();
  a_managed_tensor_lives_as_long_as_its_views();
  initializers_nest();
  layers_are_made_once_and_called();
  a_context_uses_the_callers_memory_and_threads();
  a_backward_function_gives_the_wanted_gradients();
  return 0;
}
