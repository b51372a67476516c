#include <raglan/version.h>

#include "bindings/c/arguments.h"
#include "bindings/dlpack.h"
#include "runtime/core/lod_levels.h"

using namespace raglan;

namespace {

static_assert(RAGLAN_BOOL == static_cast<int>(DType::boolean));
static_assert(RAGLAN_INTERNAL == static_cast<int>(StatusCode::internal));
static_assert(RAGLAN_DEVICE_ERROR == static_cast<int>(StatusCode::device_error));

template <class Handle>
void free_handle(Handle* handle) {
  delete reinterpret_cast<c::Value<Handle>*>(handle);
}

/// The value behind `handle`. Functions that cannot fail treat a null handle as an empty value.
template <class Handle>
const c::Value<Handle>& peek(const Handle* handle) {
  static const c::Value<Handle> empty;
  return handle == nullptr ? empty : c::value("", handle);
}

const raglan_lod* borrow(const Lod& lod) {
  return lod.empty() ? nullptr : reinterpret_cast<const raglan_lod*>(&lod);
}

template <class Handle>
const Handle* borrow(const std::vector<c::Value<Handle>>& list, std::size_t index) {
  return index < list.size() ? reinterpret_cast<const Handle*>(&list[index]) : nullptr;
}

/// `with_inner` adds a level to `outer` from `numbers`. `name` is that argument's name, for error messages.
raglan_status make_lod(const char* subject, raglan_lod** out, const raglan_lod* outer, const auto& with_inner,
                       const char* name, const auto* numbers, std::size_t size) {
  return c::call(subject, [&] {
    const std::span given = c::list(name, numbers, size);
    return c::commit(out, with_inner(c::lod(outer), std::vector<std::int64_t>(given.begin(), given.end())));
  });
}

}  // namespace

std::int32_t raglan_c_api_version() { return RAGLAN_C_API_VERSION; }
// NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is a literal.
const char* raglan_version() { return version.data(); }

// NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is a literal.
const char* raglan_status_name(raglan_status status) { return name_of(StatusCode(status)).data(); }

raglan_scalar raglan_real(double value) { return {value, 0, false}; }
raglan_scalar raglan_integer(std::int64_t value) { return {static_cast<double>(value), value, true}; }

void raglan_context_free(raglan_context* context) { free_handle(context); }
void raglan_initializer_free(raglan_initializer* initializer) { free_handle(initializer); }

// LoDs

raglan_status raglan_lod_from_offsets32(raglan_lod** out, const raglan_lod* outer,
                                        const std::int32_t* offsets, std::size_t size) {
  return make_lod(__func__, out, outer, with_inner_level, "offsets", offsets, size);
}

raglan_status raglan_lod_from_offsets64(raglan_lod** out, const raglan_lod* outer,
                                        const std::int64_t* offsets, std::size_t size) {
  return make_lod(__func__, out, outer, with_inner_level, "offsets", offsets, size);
}

raglan_status raglan_lod_from_lengths32(raglan_lod** out, const raglan_lod* outer,
                                        const std::int32_t* lengths, std::size_t size) {
  return make_lod(__func__, out, outer, with_inner_lengths, "lengths", lengths, size);
}

raglan_status raglan_lod_from_lengths64(raglan_lod** out, const raglan_lod* outer,
                                        const std::int64_t* lengths, std::size_t size) {
  return make_lod(__func__, out, outer, with_inner_lengths, "lengths", lengths, size);
}

raglan_status raglan_lod_share(raglan_lod** out, const raglan_lod* lod) {
  return c::call(__func__, [&] { return c::commit(out, c::lod(lod)); });
}

void raglan_lod_free(raglan_lod* lod) { free_handle(lod); }
std::int32_t raglan_lod_depth(const raglan_lod* lod) { return peek(lod).depth(); }

std::int64_t raglan_lod_entries(const raglan_lod* lod, std::int32_t level) {
  return std::max<std::int64_t>(0, std::ssize(peek(lod).offsets(level)) - 1);
}

const std::int64_t* raglan_lod_offsets(const raglan_lod* lod, std::int32_t level) {
  return peek(lod).offsets(level).data();
}

// Specs

DLTensor raglan_spec_dl(const raglan_spec* spec) { return dlpack::describe(peek(spec)); }
const raglan_lod* raglan_spec_lod(const raglan_spec* spec) { return borrow(peek(spec).lod); }
void raglan_spec_free(raglan_spec* spec) { free_handle(spec); }

std::size_t raglan_spec_list_size(const raglan_spec_list* list) { return peek(list).size(); }
void raglan_spec_list_free(raglan_spec_list* list) { free_handle(list); }

const raglan_spec* raglan_spec_list_at(const raglan_spec_list* list, std::size_t index) {
  return borrow<raglan_spec>(peek(list), index);
}

// Tensors

raglan_status raglan_tensor_view(raglan_tensor** out, const DLTensor* dl, const raglan_lod* lod,
                                 bool read_only) {
  return c::call(__func__, [&] {
    const Tensor dense = dlpack::view_of("dl", *c::present("dl", dl), nullptr, read_only);
    return c::commit(out, named("dl", dense.with_lod(c::lod(lod))));
  });
}

raglan_status raglan_tensor_from_dlpack(raglan_tensor** out, DLManagedTensorVersioned* managed,
                                        const raglan_lod* lod) {
  return c::call(__func__, [&] {
    dlpack::check_version("managed", *c::present("managed", managed));
    const auto owner = std::make_shared<dlpack::Owned<DLManagedTensorVersioned>>();
    const Tensor dense =
        dlpack::view_of("managed", managed->dl_tensor, owner, dlpack::is_read_only(*managed));
    Status given = c::commit(out, named("managed", dense.with_lod(c::lod(lod))));
    owner->reset(managed);  // Ownership passes only now, when nothing can fail.
    return given;
  });
}

raglan_status raglan_tensor_to_dlpack(DLManagedTensorVersioned** out, const raglan_tensor* tensor) {
  return c::call(__func__, [&] {
    c::present("out", out);
    *out = dlpack::share<DLManagedTensorVersioned>(c::value("tensor", tensor));
    return Status();
  });
}

raglan_status raglan_tensor_empty(raglan_tensor** out, const raglan_spec* spec,
                                  const raglan_context* context) {
  return c::call(__func__,
                 [&] { return c::commit(out, Tensor::empty(c::value("spec", spec), c::context(context))); });
}

raglan_status raglan_tensor_clone(raglan_tensor** out, const raglan_tensor* tensor,
                                  const raglan_context* context) {
  return c::call(__func__,
                 [&] { return c::commit(out, c::value("tensor", tensor).clone(c::context(context))); });
}

raglan_status raglan_tensor_to_device(raglan_tensor** out, const raglan_tensor* tensor,
                                      const raglan_context* context) {
  return c::call(__func__,
                 [&] { return c::commit(out, c::value("tensor", tensor).to_device(c::context(context))); });
}

raglan_status raglan_tensor_to_host(raglan_tensor** out, const raglan_tensor* tensor,
                                    const raglan_context* context) {
  return c::call(__func__,
                 [&] { return c::commit(out, c::value("tensor", tensor).to_host(c::context(context))); });
}

raglan_status raglan_tensor_copy_from(raglan_tensor* tensor, const raglan_tensor* source,
                                      const raglan_context* context) {
  return c::call(__func__, [&] {
    return c::value("tensor", tensor).copy_from(c::value("source", source), c::context(context));
  });
}

raglan_status raglan_tensor_with_lod(raglan_tensor** out, const raglan_tensor* tensor,
                                     const raglan_lod* lod) {
  return c::call(__func__, [&] { return c::commit(out, c::value("tensor", tensor).with_lod(c::lod(lod))); });
}

void raglan_tensor_free(raglan_tensor* tensor) { free_handle(tensor); }
DLTensor raglan_tensor_dl(const raglan_tensor* tensor) { return dlpack::describe(peek(tensor)); }
const raglan_lod* raglan_tensor_lod(const raglan_tensor* tensor) { return borrow(peek(tensor).lod()); }
bool raglan_tensor_is_read_only(const raglan_tensor* tensor) { return peek(tensor).is_read_only(); }

raglan_status raglan_tensor_list_make(raglan_tensor_list** out, const raglan_tensor* const* tensors,
                                      std::size_t size) {
  return c::call(__func__, [&] {
    return c::commit(out, c::vector<Tensor>("tensors", tensors, size, c::value<raglan_tensor>));
  });
}

std::size_t raglan_tensor_list_size(const raglan_tensor_list* list) { return peek(list).size(); }
void raglan_tensor_list_free(raglan_tensor_list* list) { free_handle(list); }

const raglan_tensor* raglan_tensor_list_at(const raglan_tensor_list* list, std::size_t index) {
  return borrow<raglan_tensor>(peek(list), index);
}

// Rank tables

std::int64_t raglan_rank_table_size(const raglan_rank_table* table) { return peek(table).size(); }
const std::int64_t* raglan_rank_table_indices(const raglan_rank_table* table) {
  return peek(table).indices().data();
}
const std::int64_t* raglan_rank_table_lengths(const raglan_rank_table* table) {
  return peek(table).lengths().data();
}
std::int64_t raglan_rank_table_longest(const raglan_rank_table* table) { return peek(table).longest(); }
std::int64_t raglan_rank_table_longer_than(const raglan_rank_table* table, std::int64_t step) {
  return peek(table).longer_than(step);
}
const raglan_lod* raglan_rank_table_lod(const raglan_rank_table* table) { return borrow(peek(table).lod()); }
void raglan_rank_table_free(raglan_rank_table* table) { free_handle(table); }
