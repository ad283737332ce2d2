// LLVM makes several times as many instructions of one large shuffle as these small steps take.
// An even number of members is halved by separating even and odd elements. With an odd number, each
// of a member's values is at another position of its register, so blends collect them and a single
// permutation puts them in order.
#include "cpu_compiler/simd/transpose.hpp"

namespace kp::cpu_compiler {

/// `source` counts through a section of `first`, then the same section of `second`.
Value* Transposer::shuffle(Value* first, Value* second, function_ref<int(int)> source) {
  const int all = static_cast<int>(cast<FixedVectorType>(first->getType())->getNumElements());
  const auto sources = map_to_vector(seq(all), [&](int at) {
    const int from = source(at % length_);
    return from / length_ * all + at / length_ * length_ + from % length_;
  });
  return builder_.CreateShuffleVector(first, second, sources);
}

/// Takes each position from the register that `owner` names.
Value* Transposer::blend(const Registers& registers, function_ref<int(int)> owner) {
  Value* result = registers.front();
  for (int index = 1; index < std::ssize(registers); ++index) {
    result = shuffle(result, registers[index],
                     [&](int at) { return owner(at) == index ? at + length_ : at; });
  }
  return result;
}

/// For an odd count: the lane whose `member` is at position `at` of some register.
int Transposer::lane_at(int at, int member, int count) const {
  return *find_if(seq(length_), [&](int lane) { return (lane * count + member) % length_ == at; });
}

Registers Transposer::to_members(const Registers& structs) {
  const int count = static_cast<int>(structs.size());
  if (count == 1) {
    return structs;
  }
  Registers members(count);
  if (count % 2 == 0) {
    for (const int parity : {0, 1}) {
      Registers half;
      for (int index = 0; index < count; index += 2) {
        half.push_back(
            shuffle(structs[index], structs[index + 1], [&](int at) { return 2 * at + parity; }));
      }
      for (const auto [index, member] : enumerate(to_members(half))) {
        members[2 * index + parity] = member;
      }
    }
    return members;
  }
  for (int member = 0; member < count; ++member) {
    Value* mixed = blend(
        structs, [&](int at) { return (lane_at(at, member, count) * count + member) / length_; });
    members[member] =
        shuffle(mixed, mixed, [&](int lane) { return (lane * count + member) % length_; });
  }
  return members;
}

Registers Transposer::to_structs(const Registers& members) {
  const int count = static_cast<int>(members.size());
  if (count == 1) {
    return members;
  }
  Registers structs;
  if (count % 2 == 0) {
    std::array<Registers, 2> halves;
    for (const auto [index, member] : enumerate(members)) {
      halves[index % 2].push_back(member);
    }
    const Registers evens = to_structs(halves[0]);
    const Registers odds = to_structs(halves[1]);
    for (int index = 0; index < count; ++index) {
      structs.push_back(shuffle(evens[index / 2], odds[index / 2], [&](int at) {
        return index % 2 * length_ / 2 + at / 2 + at % 2 * length_;
      }));
    }
    return structs;
  }
  Registers mixed;
  for (int member = 0; member < count; ++member) {
    mixed.push_back(shuffle(members[member], members[member],
                            [&](int at) { return lane_at(at, member, count); }));
  }
  for (int index = 0; index < count; ++index) {
    structs.push_back(blend(mixed, [&](int at) { return (index * length_ + at) % count; }));
  }
  return structs;
}

}  // namespace kp::cpu_compiler
