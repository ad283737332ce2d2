#include "cpu_compiler/simd/rows.hpp"

#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

using abi::Context;

constexpr std::size_t word_bytes = sizeof(std::uint32_t);

}  // namespace

Rows::Rows(Lanes& lanes, const Variant& variant, unsigned scratch_step, Value* first_block)
    : lanes_(lanes),
      variant_(variant),
      scratch_step_(scratch_step),
      first_block_(first_block),
      row_length_(context_word(offsetof(Context, block_size))),
      groups_in_row_(groups_in(row_length_)),
      groups_in_block_(context_word(offsetof(Context, group_count))),
      block_count_(lanes.getInt64(1)) {
  if (variant.strip.threads == 0) {
    return;
  }

  Value* rows = lanes.CreateNUWMul(context_word(offsetof(Context, block_size) + word_bytes),
                                   context_word(offsetof(Context, block_size) + 2 * word_bytes));
  Value* groups_in_strip =
      std::exchange(groups_in_block_, lanes.CreateNUWMul(rows, groups_in_row_));
  block_count_ =
      lanes.CreateZExt(lanes.CreateUDiv(lanes.CreateTrunc(groups_in_strip, lanes.getInt32Ty()),
                                        lanes.CreateTrunc(groups_in_block_, lanes.getInt32Ty())),
                       lanes.getInt64Ty());
  if (variant.strip.fuses_rows) {
    row_length_ = lanes.CreateNUWMul(row_length_, std::exchange(block_count_, lanes.getInt64(1)));
  }
}

Value* Rows::context_word(std::size_t offset) {
  return lanes_.CreateZExt(load_context(lanes_, lanes_.getInt32Ty(), offset), lanes_.getInt64Ty());
}

Value* Rows::groups_in(Value* threads) {
  return lanes_.CreateLShr(lanes_.CreateNUWAdd(threads, lanes_.getInt64(lanes_.width - 1)),
                           Log2_32(lanes_.width));
}

Value* Rows::table_field(Value* number, std::size_t offset) {
  Value* groups = load_context(lanes_, lanes_.getPtrTy(), offsetof(Context, groups));
  Value* own =
      lanes_.CreateGEP(ArrayType::get(lanes_.getInt8Ty(), sizeof(abi::Group)), groups, number);
  return invariant(
      lanes_.CreateLoad(lanes_.getInt32Ty(), lanes_.CreatePtrAdd(own, lanes_.getInt64(offset))));
}

/// What `abi::Context::groups` says, for the strip's first block.
Place Rows::place_in_table(Value* number) {
  Place place = {.number = number, .block_x = first_block_};
  for (const unsigned axis : {0, 1, 2}) {
    place.first[axis] = table_field(number, offsetof(abi::Group, first) + axis * word_bytes);
    cast<LoadInst>(place.first[axis])
        ->setMetadata(LLVMContext::MD_range,
                      MDBuilder(lanes_.getContext())
                          .createRange(APInt(32, 0), APInt(32, abi::max_block_threads)));
  }
  place.run_start = place.first[0];
  place.occupied = variant_.layout == abi::Layout::whole_rows
                       ? lanes_.all_lanes()
                       : table_field(number, offsetof(abi::Group, lanes));
  place.shared = load_context(lanes_, lanes_.getPtrTy(), offsetof(Context, shared));

  Value* scratch = load_context(lanes_, lanes_.getPtrTy(), offsetof(Context, scratch));
  Value* step = lanes_.getInt64(scratch_step_);
  place.scratch = lanes_.CreatePtrAdd(scratch, lanes_.CreateMul(number, step));
  place.row_scratch = lanes_.CreateMul(groups_in_row_, step);
  return place;
}

void Rows::each_group(function_ref<void(const Place&)> visit) {
  Value* width = lanes_.getInt64(lanes_.width);
  if (variant_.strip.threads != 0) {
    each_row([&](const Row& row) {
      lanes_.count_to(lanes_.CreateMul(groups_in(row.length), width), width,
                      [&](Value* x) { visit(any_group(row, x)); });
    });
    return;
  }

  // A single block has all its groups in the table, which makes for one loop.
  lanes_.count_to(groups_in_block_, lanes_.getInt64(1),
                  [&](Value* number) { visit(place_in_table(number)); });
}

void Rows::each_group_by_column(function_ref<void(const Place&)> visit) {
  Value* one = lanes_.getInt64(1);
  Value* height = context_word(offsetof(Context, block_size) + word_bytes);
  Value* groups_in_sheet = lanes_.CreateNUWMul(height, groups_in_row_);
  const auto visit_column = [&](Value* number) {
    const Place top = place_in_table(number);
    lanes_.count_to(height, one, [&](Value* y) {
      Place place = top;
      place.number = lanes_.CreateAdd(number, lanes_.CreateMul(y, groups_in_row_));
      place.first[1] = lanes_.narrow_index(y);
      place.scratch = lanes_.CreatePtrAdd(top.scratch, lanes_.CreateMul(y, top.row_scratch));
      visit(place);
    });
  };

  lanes_.count_to(groups_in_block_, groups_in_sheet, [&](Value* sheet) {
    lanes_.count_to(groups_in_row_, one,
                    [&](Value* column) { visit_column(lanes_.CreateAdd(sheet, column)); });
  });
}

Value* Rows::come_in_bands(unsigned rows) {
  Value* height = context_word(offsetof(Context, block_size) + word_bytes);
  return lanes_.CreateIsNull(lanes_.CreateOr(lanes_.CreateAnd(row_length_, lanes_.width - 1),
                                             lanes_.CreateAnd(height, rows - 1)));
}

void Rows::each_band(unsigned rows, function_ref<void(const Place&)> visit) {
  Value* groups_in_band = lanes_.CreateMul(groups_in_row_, lanes_.getInt64(rows));
  lanes_.count_to(groups_in_row_, lanes_.getInt64(1), [&](Value* column) {
    lanes_.count_to(groups_in_block_, groups_in_band,
                    [&](Value* band) { visit(place_in_table(lanes_.CreateAdd(band, column))); });
  });
}

void Rows::each_row(function_ref<void(const Row&)> visit) {
  AllocaInst* scratch = lanes_.variable(lanes_.getPtrTy());
  lanes_.CreateStore(load_context(lanes_, lanes_.getPtrTy(), offsetof(Context, scratch)), scratch);
  lanes_.count_to(groups_in_block_, groups_in_row_, [&](Value* number) {
    each_block({place_in_table(number), row_length_}, scratch, visit);
  });
}

void Rows::each_block(Row row, AllocaInst* scratch, function_ref<void(const Row&)> visit) {
  Value* shared_bytes = lanes_.CreateAdd(context_word(offsetof(Context, static_shared_bytes)),
                                         context_word(offsetof(Context, dynamic_shared_bytes)));
  constexpr std::int64_t unit = abi::strip_shared_alignment;
  Value* shared_step =
      lanes_.CreateAnd(lanes_.CreateAdd(shared_bytes, lanes_.getInt64(unit - 1)), -unit);
  Value* scratch_step = lanes_.CreateMul(groups_in(row.length), lanes_.getInt64(scratch_step_));

  lanes_.count_to(block_count_, lanes_.getInt64(1), [&](Value* block) {
    Place& first = row.first;
    first.block_x = lanes_.CreateAdd(first_block_, lanes_.CreateTrunc(block, lanes_.getInt32Ty()));
    first.shared = lanes_.CreatePtrAdd(first.shared, lanes_.CreateMul(block, shared_step));
    first.scratch = lanes_.read(scratch);
    visit(row);
    lanes_.CreateStore(lanes_.CreatePtrAdd(first.scratch, scratch_step), scratch);
  });
}

Place Rows::full_group(const Row& row, Value* x, Value* run_start) {
  Place place = row.first;
  place.number = lanes_.CreateAdd(place.number, lanes_.CreateLShr(x, Log2_32(lanes_.width)));
  place.first[0] = lanes_.narrow_index(x);
  place.run_start = lanes_.narrow_index(run_start);
  place.occupied = lanes_.all_lanes();
  place.scratch = lanes_.CreatePtrAdd(
      place.scratch, lanes_.CreateMul(x, lanes_.getInt64(scratch_step_ / lanes_.width)));
  return place;
}

Place Rows::any_group(const Row& row, Value* x) {
  // This changes nothing, but tells LLVM which bits `x` can have.
  const unsigned limit =
      variant_.strip.fuses_rows ? abi::max_strip_threads : abi::max_block_threads;
  x = lanes_.CreateAnd(x, limit - lanes_.width);

  Place place = full_group(row, x, x);
  if (variant_.layout != abi::Layout::whole_rows) {
    Value* lacking = lanes_.CreateBinaryIntrinsic(
        Intrinsic::usub_sat, lanes_.CreateAdd(x, lanes_.getInt64(lanes_.width)), row.length);
    place.occupied =
        lanes_.CreateLShr(lanes_.all_lanes(), lanes_.CreateTrunc(lacking, lanes_.getInt32Ty()));
  }
  return place;
}

}  // namespace kp::cpu_compiler
