// A mask is packed into words of 64 rows. The new offsets then take one lookup each, and so does the place
// where a thread starts to list its rows.
#include "runtime/kernels/ids/selection.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "generators/kernels/ids/constants.h"
#include "kernels/mark_rows.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/copy/contiguous.h"
#include "runtime/kernels/elementwise/widened_ids.h"
#include "runtime/kernels/row_moves/gather_rows.h"

namespace raglan {
namespace {

constexpr int word_rows = 64;
constexpr std::int64_t words_per_task = 1024;

/// Returns a bit for each of `count` bytes, which is set unless the byte is 0. Halide cannot move a vector's
/// mask into a word, and the plain loop takes as long as all the rest of a filter.
std::uint64_t packed(const std::uint8_t* bytes, std::int64_t count) {
  std::uint64_t word = 0;
  std::int64_t done = 0;
#ifdef __SSE2__
  for (; done + 16 <= count; done += 16) {
    const __m128i vector = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + done));
    const std::uint64_t zeros = _mm_movemask_epi8(_mm_cmpeq_epi8(vector, _mm_setzero_si128()));
    word |= (zeros ^ 0xffff) << done;
  }
#endif
  for (; done < count; ++done) word |= std::uint64_t{bytes[done] != 0 ? 1U : 0U} << done;
  return word;
}

/// For each value of a byte, the positions of its set bits, and how many there are.
struct SetBits {
  constexpr SetBits() {
    for (unsigned byte = 0; byte < counts.size(); ++byte) {
      for (unsigned rest = byte; rest != 0; rest &= rest - 1) {
        positions[byte][counts[byte]++] = std::countr_zero(rest);
      }
    }
  }

  std::array<std::array<std::uint8_t, 8>, 256> positions{};
  std::array<std::uint8_t, 256> counts{};
};
constexpr SetBits set_bits;

/// Returns the tokens sorted, without those that are out of the range of the ids' dtype.
std::vector<std::int64_t> searchable(IntList tokens, DType dtype) {
  std::vector<std::int64_t> sorted(tokens.begin(), tokens.end());
  std::erase_if(sorted, [&](std::int64_t token) {
    return dtype == DType::int32 ? !std::in_range<std::int32_t>(token) : is_unsigned(dtype) && token < 0;
  });
  std::ranges::sort(sorted);
  return sorted;
}

/// Sets `unlisted_mark` for each id that is not in `tokens`, and `changed_mark` for each id that differs from
/// the one before it. `marks` is host memory.
void mark_rows(const Context& context, Rows ids, std::span<const std::int64_t> tokens, std::uint8_t* marks) {
  if (ids.empty()) return;
  constexpr std::size_t max_linear_search = 32;
  const auto kernel =
      kernels::mark_rows(ids.dtype, tokens.size() <= max_linear_search ? Search::linear : Search::binary);
  const Uploaded uploaded_tokens(context, tokens);
  const Scratch<std::uint8_t> on_gpu(context, is_gpu(context) ? ids.count : 0);
  const std::span written(is_gpu(context) ? on_gpu.data() : marks, ids.count);
  const auto mark = [&](std::int64_t begin, std::int64_t end, std::int64_t lag) {
    run_kernel(context, kernel,
               {.ids = ids.slice(begin, end).column(),
                .ids_before = ids.slice(begin - lag, end - lag).column(),
                .tokens = Buffer(uploaded_tokens.span()),
                .marks = Buffer(subrange(written, begin, end))});
  };
  mark(0, 1, 0);
  for_each_task(context, ids.from(1), grain_of(kernel.task_bytes(), ids.row_bytes()),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) { mark(begin + 1, end + 1, 1); });
  if (is_gpu(context)) gpu::download(context, marks, on_gpu.data(), written.size());
}

}  // namespace

Selection::Selection(const Context& host, TensorSpec whole)
    : spec_(std::move(whole)),
      words_(host, spec_.shape[0] / word_rows + 1),
      kept_before_(host, std::ssize(words_.span()) + 1) {}

Selection::Selection(const Context& context, const Tensor& x, const Tensor& mask)
    : Selection(ContextInternals::host_of(context), x.spec()) {
  const Context host = ContextInternals::host_of(context);
  const ContiguousInput contiguous(context, mask);
  const Scratch<std::uint8_t> copy(host, is_gpu(context) ? mask.elements() : 0);
  if (!copy.span().empty()) gpu::download(context, copy.data(), contiguous.get()->data(), copy.span().size());
  select(host, is_gpu(context) ? copy.data() : static_cast<const std::uint8_t*>(contiguous.get()->data()));
}

Selection::Selection(const Context& context, const Tensor& ids, IntList tokens, Repeats repeats)
    : Selection(ContextInternals::host_of(context), ids.spec()) {
  const Context host = ContextInternals::host_of(context);
  const std::int64_t count = ids.elements();
  const Scratch<std::uint8_t> marks(host, count + 1);
  mark_rows(context, Rows::of(*ContiguousInput(context, widened_ids(context, ids, LargeIds::wrap)).get()),
            searchable(tokens, ids.dtype()), marks.data());

  // A run of repeated ids ends at a sequence boundary.
  marks[count] = 0;
  for (const std::int64_t first : last_level(ids.lod()).offsets) marks[first] |= changed_mark;
  const int needed = unlisted_mark | (repeats == Repeats::merged ? changed_mark : 0);
  for (std::uint8_t& mark : marks.span()) mark = (mark & needed) == needed ? 1 : 0;
  select(host, marks.data());
}

void Selection::select(const Context& host, const std::uint8_t* mask) {
  const std::int64_t count = spec_.shape[0];
  const std::int64_t whole_words = count / word_rows;
  Threads(host).split(whole_words, words_per_task,
                      [&](std::int64_t first, std::int64_t last, int /*worker*/) {
                        for (std::int64_t i = first; i < last; ++i) {
                          words_[i] = packed(mask + i * word_rows, word_rows);
                        }
                      });
  words_[whole_words] =
      count % word_rows == 0 ? 0 : packed(mask + whole_words * word_rows, count % word_rows);
  kept_before_[0] = 0;
  for (std::int64_t i = 0; i <= whole_words; ++i) {
    kept_before_[i + 1] = kept_before_[i] + std::popcount(words_[i]);
  }

  spec_.shape[0] = kept_before_[whole_words + 1];
  if (spec_.shape[0] == count) return;
  std::vector<std::int64_t> offsets = last_level(spec_.lod).offsets;
  for (std::int64_t& row : offsets) {
    const std::uint64_t earlier = (std::uint64_t{1} << (row % word_rows)) - 1;
    row = kept_before_[row / word_rows] + std::popcount(words_[row / word_rows] & earlier);
  }
  spec_.lod = with_last_level(spec_.lod, std::make_shared<const LodLevel>(std::move(offsets)));
}

// Each byte of a word writes eight values, of which the next byte overwrites those that are not kept. That
// takes no branch, and is not done where it would reach another thread's values.
template <class T>
void Selection::compact(const Context& host, T* out, const auto& value_of) const {
  Threads(host).split(
      std::ssize(words_.span()), words_per_task, [&](std::int64_t first, std::int64_t last, int /*worker*/) {
        T* next = out + kept_before_[first];
        const T* const end = out + kept_before_[last];
        for (std::int64_t i = first; i < last; ++i) {
          std::uint64_t word = words_[i];
          if (end - next < word_rows + 8) {
            for (; word != 0; word &= word - 1) *next++ = value_of(i * word_rows + std::countr_zero(word));
            continue;
          }
          for (std::int64_t row = i * word_rows; row < (i + 1) * word_rows; row += 8, word >>= 8) {
            const auto& positions = set_bits.positions[word & 0xff];
#pragma GCC unroll 8
            for (int lane = 0; lane < 8; ++lane) next[lane] = value_of(row + positions[lane]);
            next += set_bits.counts[word & 0xff];
          }
        }
      });
}

void Selection::gather(const Context& context, const Tensor& x, const Tensor& out) const {
  const ContiguousInput contiguous_x(context, x);
  const ContiguousOutput contiguous_out(context, &out);
  const Rows from = Rows::of(*contiguous_x.get());
  const Rows to = Rows::of(*contiguous_out.get());
  const auto copy_as = [&]<class T>(T) {
    compact(context, reinterpret_cast<T*>(to.data),
            [values = reinterpret_cast<const T*>(from.data)](std::int64_t row) { return values[row]; });
  };
  // Listing a row costs as much as copying one element, so a column is copied here and not by a kernel.
  if (!is_gpu(context) && from.width == 1 && from.element_size() >= 4) {
    from.element_size() == 4 ? copy_as(std::uint32_t{}) : copy_as(std::uint64_t{});
  } else {
    const Context host = ContextInternals::host_of(context);
    const Scratch<std::int32_t> listed(host, to.count);
    compact(host, listed.data(), [](std::int64_t row) { return static_cast<std::int32_t>(row); });
    gather_rows(context, from, Rows::of(Uploaded<std::int32_t>(context, listed.span()).span()), to);
  }
  contiguous_out.write_back(context);
}

}  // namespace raglan
