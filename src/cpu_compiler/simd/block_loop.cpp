#include "cpu_compiler/simd/block_loop.hpp"

#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/regions/regions.hpp"
#include "cpu_compiler/simd/region_loop.hpp"
#include "cpu_compiler/simd/rows.hpp"

namespace kp::cpu_compiler {
namespace {

/// In instructions. A shorter region is not worth a call.
constexpr unsigned least_part_size = 100;

void locate_at_start(Lanes& lanes, const Function& function) {
  if (DISubprogram* scope = function.getSubprogram()) {
    lanes.SetCurrentDebugLocation(DILocation::get(scope->getContext(), scope->getLine(), 0, scope));
  }
}

enum class Direction : std::uint8_t { to_struct, from_struct };

void copy_variables(Lanes& lanes, ArrayRef<AllocaInst*> variables, StructType* type, Value* memory,
                    Direction direction) {
  for (const auto [index, variable] : enumerate(variables)) {
    Value* field = lanes.CreateStructGEP(type, memory, index);
    if (direction == Direction::to_struct) {
      lanes.CreateStore(lanes.read(variable), field);
    } else {
      lanes.CreateStore(lanes.CreateLoad(variable->getAllocatedType(), field), variable);
    }
  }
}

class BlockLoop {
 public:
  BlockLoop(const Regions& regions, Variant& variant)
      : regions_(regions),
        variant_(variant),
        lanes_(*variant.entry, variant.width, variant.instruction_set),
        handover_(lanes_, regions),
        // Not an invariant load: in a strip, the field is changed for the sake of calls.
        first_block_(lanes_.CreateLoad(
            lanes_.getInt32Ty(), context_address(lanes_, offsetof(abi::Context, block_index)))),
        rows_(lanes_, variant, scratch_step(), first_block_) {
    locate_at_start(lanes_, *variant.entry);
  }

  void build() {
    for (std::size_t number = 0; number < regions_.functions.size(); ++number) {
      starts_.push_back(lanes_.new_block());
    }
    end_ = lanes_.new_block();
    Builder(end_).CreateRetVoid();

    lanes_.CreateStore(lanes_.getInt32(0), handover_.tally);
    lanes_.CreateBr(starts_.front());
    const bool has_parts = regions_.size() > longest_function && starts_.size() > 1;
    for (const auto [number, region] : enumerate(regions_.functions)) {
      lanes_.SetInsertPoint(starts_[number]);
      if (regions_.follows_grid_sync[number]) {
        call_primitive(lanes_, Primitive::grid_sync, lanes_.getVoidTy());
      }
      if (regions_.follows_watched_barrier[number]) {
        call_primitive(lanes_, Primitive::watch_barrier, lanes_.getVoidTy());
      }

      if (has_parts && region->getInstructionCount() >= least_part_size) {
        call_part(number);
      } else {
        build_region_loop(lanes_, rows_, handover_, regions_, number, variant_);
      }
      dispatch(followers_of(*region));
    }
  }

 private:
  /// Without barriers, each group is done with its scratch memory before the next one starts.
  [[nodiscard]] unsigned scratch_step() const {
    return regions_.functions.size() == 1 ? 0 : variant_.scratch_bytes;
  }

  /// Runs a region in a function of its own, which gets the variables that it uses in a struct.
  void call_part(std::size_t region) {
    const std::vector<AllocaInst*> variables = handover_.used_by(*regions_.functions[region]);
    StructType* type = StructType::get(
        lanes_.getContext(), map_to_vector(variables, std::mem_fn(&AllocaInst::getAllocatedType)));
    AllocaInst* memory = lanes_.temporary(type, 0);

    copy_variables(lanes_, variables, type, memory, Direction::to_struct);
    lanes_.CreateCall(build_part(region, type), {variant_.entry->getArg(0), memory, first_block_});
    copy_variables(lanes_, variables, type, memory, Direction::from_struct);
  }

  Function* build_part(std::size_t region, StructType* type) {
    Function& entry = *variant_.entry;
    Function* part = Function::Create(
        FunctionType::get(lanes_.getVoidTy(),
                          {lanes_.getPtrTy(), lanes_.getPtrTy(), first_block_->getType()}, false),
        GlobalValue::InternalLinkage, entry.getName() + ".region" + Twine(region),
        entry.getParent());
    part->setAttributes(entry.getAttributes());
    if (const DISubprogram* scope = entry.getSubprogram()) {
      part->setSubprogram(MDNode::replaceWithDistinct(scope->clone()));
    }
    variant_.parts.push_back(part);

    Lanes lanes(*part, variant_.width, variant_.instruction_set);
    const Handover handover(lanes, regions_);
    Rows rows(lanes, variant_, scratch_step(), part->getArg(2));
    locate_at_start(lanes, *part);

    const std::vector<AllocaInst*> variables = handover.used_by(*regions_.functions[region]);
    copy_variables(lanes, variables, type, part->getArg(1), Direction::from_struct);
    build_region_loop(lanes, rows, handover, regions_, region, variant_);
    copy_variables(lanes, variables, type, part->getArg(1), Direction::to_struct);
    lanes.CreateRetVoid();
    return part;
  }

  /// Goes on to the region that the groups have named, or to the end if all threads have exited.
  void dispatch(SetVector<ConstantInt*> followers) {
    const auto start_of = [&](const ConstantInt* number) {
      return number->isZero() ? end_ : starts_[number->getZExtValue()];
    };
    if (followers.size() <= 1) {
      lanes_.CreateBr(followers.empty() ? end_ : start_of(followers.front()));
      return;
    }

    followers.remove(lanes_.getInt32(0));
    Value* next = lanes_.read(handover_.next);
    if (followers.size() > 1 && regions_.may_race_to_barriers) {
      Value* stray = lanes_.CreateAnd(next, lanes_.CreateNot(lanes_.read(handover_.common_bits)));
      lanes_.when(lanes_.CreateIsNotNull(stray), [&] {
        call_primitive(lanes_, Primitive::fail, lanes_.getVoidTy(),
                       lanes_.CreateGlobalString("a data race sent threads to different barriers"));
      });
    }

    SwitchInst* choice = lanes_.CreateSwitch(next, end_);
    for (ConstantInt* follower : followers) {
      choice->addCase(follower, start_of(follower));
    }
  }

  const Regions& regions_;
  Variant& variant_;
  Lanes lanes_;
  Handover handover_;
  Value* first_block_;
  Rows rows_;
  std::vector<BasicBlock*> starts_;
  BasicBlock* end_ = nullptr;
};

}  // namespace

void build_block_loop(const Regions& regions, Variant& variant) {
  variant.scratch_bytes = scratch_for_group(regions, variant.width);
  BlockLoop(regions, variant).build();
}

}  // namespace kp::cpu_compiler
