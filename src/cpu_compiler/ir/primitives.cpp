#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

struct PrimitiveRow {
  Primitive primitive;
  StringLiteral name;
  Reach reach;
};

constexpr auto primitive_table = std::to_array<PrimitiveRow>({
    {Primitive::none, "", Reach::thread},
    {Primitive::thread_index, "__kp_thread_index", Reach::pure},
    {Primitive::block_index, "__kp_block_index", Reach::pure},
    {Primitive::block_size, "__kp_block_size", Reach::pure},
    {Primitive::grid_size, "__kp_grid_size", Reach::pure},
    {Primitive::lane, "__kp_lane", Reach::pure},
    {Primitive::barrier, "__kp_barrier", Reach::block},
    {Primitive::barrier_count, "__kp_barrier_count", Reach::block},
    {Primitive::grid_sync, "__kp_grid_sync", Reach::block},
    {Primitive::sync_warp, "__kp_sync_warp", Reach::warp},
    {Primitive::shuffle, "__kp_shuffle", Reach::warp},
    {Primitive::ballot, "__kp_ballot", Reach::warp},
    {Primitive::match_any, "__kp_match_any", Reach::warp},
    {Primitive::active_mask, "__kp_active_mask", Reach::warp},
    {Primitive::address_space, "__kp_address_space", Reach::pure},
    {Primitive::shared_base, "__kp_shared_base", Reach::pure},
    {Primitive::dynamic_shared_bytes, "__kp_dynamic_shared_bytes", Reach::pure},
    {Primitive::allocate, "__kp_malloc", Reach::thread},
    {Primitive::release, "__kp_free", Reach::thread},
    {Primitive::print, "vprintf", Reach::thread},
    {Primitive::yield, "__kp_yield", Reach::thread},
    {Primitive::clock, "__kp_clock", Reach::thread},
    {Primitive::exit, "__kp_exit", Reach::thread},
    {Primitive::trap, "__kp_trap", Reach::thread},
    {Primitive::assert_fail, "__kp_assert_fail", Reach::thread},
    {Primitive::refuse, "__kp_refuse", Reach::thread},
    {Primitive::launch, "__kp_launch", Reach::thread},
    {Primitive::transfer, "__kp_transfer", Reach::thread},
    {Primitive::widen_half, "__kp_widen_half", Reach::pure},
    {Primitive::narrow_half, "__kp_narrow_half", Reach::pure},
    {Primitive::wait, "kp.wait", Reach::thread},
    {Primitive::poll, "kp.poll", Reach::thread},
    {Primitive::fail, "kp.fail", Reach::thread},
    {Primitive::check, "kp.check", Reach::thread},
    {Primitive::guard, "kp.guard", Reach::thread},
    {Primitive::check_guarded, "kp.check_guarded", Reach::thread},
    {Primitive::keep, "kp.keep", Reach::thread},
    {Primitive::watch, "kp.watch", Reach::thread},
    {Primitive::watch_strided, "kp.watch_strided", Reach::thread},
    {Primitive::watch_scattered, "kp.watch_scattered", Reach::thread},
    {Primitive::watch_barrier, "kp.watch_barrier", Reach::thread},
    {Primitive::scratch, "kp.scratch", Reach::pure},
    {Primitive::width, "kp.width", Reach::pure},
    {Primitive::carried, "kp.carried", Reach::pure},
    {Primitive::run_start, "kp.run_start", Reach::pure},
    {Primitive::row_scratch, "kp.row_scratch", Reach::pure},
    {Primitive::prefetch, "kp.prefetch", Reach::thread},
    {Primitive::estimate_rsqrt, "kp.estimate_rsqrt", Reach::pure},
});

const PrimitiveRow& row_of(Primitive primitive) {
  return primitive_table[static_cast<std::size_t>(primitive)];
}

static_assert([] {
  for (std::size_t index = 0; index < primitive_table.size(); ++index) {
    if (primitive_table[index].primitive != static_cast<Primitive>(index)) {
      return false;
    }
  }
  return true;
}());

}  // namespace

Primitive primitive_named(StringRef name) {
  const auto* row = find_if(primitive_table, [&](const auto& row) { return row.name == name; });
  return row == primitive_table.end() ? Primitive::none : row->primitive;
}

Primitive primitive_of(const Value* value) {
  const auto* call = dyn_cast<CallInst>(value);
  const Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration() || callee->isIntrinsic()) {
    return Primitive::none;
  }
  return primitive_named(callee->getName());
}

Reach reach_of(Primitive primitive) {
  return row_of(primitive).reach;
}

unsigned axis_of(const Value* call) {
  return cast<ConstantInt>(cast<CallInst>(call)->getArgOperand(0))->getZExtValue();
}

bool has_rows(const Function& function) {
  return any_of(instructions(function), [](const Instruction& call) {
    return primitive_of(&call) == Primitive::thread_index && axis_of(&call) != 0;
  });
}

void describe_primitive(Function& declaration) {
  const Primitive primitive = primitive_named(declaration.getName());
  const Reach reach = reach_of(primitive);
  declaration.setDoesNotThrow();
  if (reach == Reach::pure) {
    declaration.setDoesNotAccessMemory();
    declaration.setSpeculatable();
    declaration.setWillReturn();
  } else if (reach != Reach::thread) {
    declaration.setConvergent();
  } else if (primitive == Primitive::watch) {
    // It compares a store with what is there, so earlier stores must have been made.
    declaration.setMemoryEffects(MemoryEffects::readOnly() | MemoryEffects::inaccessibleMemOnly());
  }
  // Merging two calls would turn their literal operands into variables.
  declaration.addFnAttr(Attribute::NoMerge);
}

CallInst* call_primitive(Builder& builder, Primitive primitive, Type* result,
                         ArrayRef<Value*> operands) {
  SmallVector<Type*> types;
  for (const Value* operand : operands) {
    types.push_back(operand->getType());
  }
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      row_of(primitive).name, FunctionType::get(result, types, false));
  describe_primitive(*cast<Function>(callee.getCallee()));
  return builder.CreateCall(callee, operands);
}

LoadInst* invariant(LoadInst* load) {
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load->getContext(), {}));
  return load;
}

bool reads_launch(const Value* value) {
  const auto* load = dyn_cast<LoadInst>(value);
  if (load == nullptr || !load->hasMetadata(LLVMContext::MD_invariant_load)) {
    return false;
  }

  APInt offset(64, 0);
  const Value* base = load->getPointerOperand()->stripAndAccumulateConstantOffsets(
      load->getDataLayout(), offset, /*AllowNonInbounds=*/true);
  return base == load->getFunction()->getArg(0) || reads_launch(base);
}

Value* context_address(Builder& builder, std::size_t offset) {
  Value* context = builder.GetInsertBlock()->getParent()->getArg(0);
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), context, offset);
}

LoadInst* load_context(Builder& builder, Type* type, std::size_t offset) {
  return invariant(builder.CreateLoad(type, context_address(builder, offset)));
}

}  // namespace kp::cpu_compiler
