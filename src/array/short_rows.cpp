#include "array/short_rows.hpp"

#include <algorithm>
#include <vector>

#include "array/layout.hpp"
#include "array/packed.hpp"

namespace kp::arrays {
namespace {

constexpr Index longest_short_row = 512;
constexpr Index long_row = 8192;
/// Repeating the row, and the last part, are two more launches. Smaller arrays do not repay them.
constexpr Index fewest_gpu_elements = 1 << 22;
constexpr Index fewest_long_rows = 8;

bool is_whole(const Array& input, const Array& out) {
  return input.size() == out.size() && input.is_contiguous();
}

/// The last axes of the output, along which vary the inputs that are not whole.
Shape repeated_shape(std::span<const Operand> operands) {
  const Array& out = *operands.front().array();
  std::ptrdiff_t rank = 0;
  for (const Operand& operand : operands) {
    if (const Array* input = operand.array(); input != nullptr && !is_whole(*input, out)) {
      const auto first_long = std::ranges::find_if(input->shape(), [](Index n) { return n != 1; });
      rank = std::max(rank, input->shape().end() - first_long);
    }
  }
  return std::vector(out.shape().end() - rank, out.shape().end());
}

/// `count` copies of `input`, each broadcast to `row`, one after the other on `stream`.
Array repeat_row(const Array& input, Shape row, Index count, const Stream& stream) {
  row.insert(row.begin(), count);
  Array repeated(stream, row, input.type());
  repeated.assign(input);
  return repeated;
}

}  // namespace

std::int64_t rows_to_join(std::int64_t columns, std::int64_t wanted) {
  return blocks(blocks(wanted, columns), packet_bytes) * packet_bytes;
}

void with_long_rows(std::span<const Operand> operands,
                    const std::function<void(std::span<const Operand>)>& run) {
  const Array& out = *operands.front().array();
  const Index fewest = out.device().is_gpu() ? fewest_gpu_elements : fewest_long_rows * long_row;
  if (out.size() < fewest || !out.is_contiguous()) {
    run(operands);
    return;
  }

  // Joining also brings rows of any length into line with a GPU's packets.
  const Shape row = repeated_shape(operands);
  const Index columns = element_count(row);
  const Index joined = rows_to_join(columns, long_row);
  const bool fits_packets = columns % packet_width(out.device(), operands.back().type()) == 0 &&
                            columns % packet_width(out.device(), operands[1].type()) == 0;
  if (columns == 1 || (columns > longest_short_row && fits_packets) ||
      out.size() / columns < fewest_long_rows * joined) {
    run(operands);
    return;
  }

  const Index length = joined * columns;
  const Index rows = out.size() / length;
  const Index rest = out.size() % length;
  std::vector<Operand> long_rows;
  std::vector<Operand> last_row;
  for (const Operand& operand : operands) {
    const Array* array = operand.array();
    if (array == nullptr) {
      long_rows.push_back(operand);
      last_row.push_back(operand);
      continue;
    }
    const bool whole = is_whole(*array, out);
    const Array source = whole ? *array : repeat_row(*array, row, joined, out.stream());
    const Index stride = whole ? length : 0;
    long_rows.emplace_back(restride(source, {rows, length}, {stride, 1}));
    last_row.emplace_back(restride(source, {rest}, {1}, rows * stride));
  }
  run(long_rows);
  run(last_row);
}

}  // namespace kp::arrays
