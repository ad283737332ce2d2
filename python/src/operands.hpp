#pragma once

// The Python arguments of one launch. They are read first, since they tell the device and the
// stream, and only then converted for the kernel that is loaded there.

#include <memory_resource>
#include <span>

#include "foreign_array.hpp"
#include "kernelpack/signature.hpp"
#include "kernelpack/value.hpp"
#include "record_checks.hpp"

namespace kp::python {

struct MappedArray;

/// A `bool`, an `int` or exactly a `float`.
std::optional<Argument> read_builtin_number(nb::handle object);

class Operands {
 public:
  /// `kernel` is its name, for messages. See `ArrayScope` for `for_pointers`.
  Operands(const std::string& kernel, bool for_pointers);

  /// The objects must outlive this.
  void read(Objects arguments);

  /// How many objects were read.
  std::size_t count() const { return roots_.size(); }

  /// The GPU of the first array that is on one, or else the CPU if there is any array.
  std::optional<Device> device() const { return device_; }

  /// Of the arrays that are on a GPU, each once.
  std::span<const ArrayOwner> owners() const { return owners_; }
  void add_owner(const ArrayOwner& owner);
  /// Of our own arrays that use other libraries' memory.
  std::span<const detail::Lender* const> lenders() const { return lenders_; }

  /// Whether any array of the host's is pinned or managed, so that a kernel on `gpu` can take it.
  bool has_unified_host_array(Device gpu) const {
    return has_host_arrays_ && search_for_unified_array(gpu);
  }
  /// Reads the shapes that `for_pointers` left unread.
  void read_skipped_shapes();

  /// Whatever keeps the arrays' memory alive.
  nb::list array_objects() const;

  /// Whether any array's library wants to hear of writes.
  bool tracks_writes() const { return has_tensors_ || !lenders_.empty(); }
  /// Tells those libraries that the kernel may write to the arrays of the argument at `position`.
  void note_write(std::size_t position) const { note_write_to(operands_[roots_[position]]); }
  /// And to the arrays of the tensor maps that are not read-only, which no signature tells.
  void note_writes_through_maps() const;

  /// For a CUDA C++ kernel. They refer to this.
  std::pmr::vector<Argument> as_arguments(const KernelInfo& kernel, RecordChecks& records);

  /// For a Warp or Numba kernel: `count` of those that were read, from `first` on.
  std::vector<Value> as_values(std::size_t first, std::size_t count);

  /// For a variable: the one object that was read, to be converted to its type.
  Value as_value(const VariableInfo& variable);
  /// Throws if that object is a host array whose elements contradict the variable's type.
  void check_elements(const VariableInfo& variable) const;

 private:
  struct Items {
    std::size_t first = 0;
    std::size_t count = 0;
  };

  struct Operand {
    /// `Items` are the operands that a sequence or struct holds.
    std::variant<std::monostate, Argument, ForeignArray, Items> content;
    nb::handle object;
    nb::handle field_name;      ///< Set for the items of a struct whose fields have names.
    bool is_only_read = false;  ///< It is within a struct, for a pointer to const.
    bool is_stored_to = false;  ///< It is the array of a tensor map that is not read-only.
  };

  void throw_if_unreadable(std::size_t position) const;
  void read_operand(std::size_t index, nb::handle object, int depth);
  bool read_as_array(Operand& operand);
  void read_tensor_map(std::size_t index, const MappedArray& mapped);
  bool search_for_unified_array(Device gpu) const;
  void read_items(std::size_t index, const nb::tuple& items, nb::handle names, int depth);
  void note_write_to(const Operand& operand) const;
  void note_device(Device device);
  Argument to_argument(std::size_t index, const Parameter& parameter, RecordChecks& records);
  Argument items_to_argument(std::size_t index, const Parameter& parameter, RecordChecks& records);
  Value to_value(std::size_t index, const Parameter* wanted, RecordChecks* records);
  Value items_to_value(std::size_t index, const Parameter* wanted, RecordChecks* records);
  Value scalar_to_value(std::size_t index, const StridedView& view);

  const std::string& kernel_;
  ArrayScope scope_;
  std::optional<Device> device_;
  bool has_tensors_ = false;
  bool has_host_arrays_ = false;
  /// An argument's position and its fault, which waits until the parameter's name is known.
  std::optional<std::pair<std::size_t, Error>> unreadable_;
  std::array<std::byte, 4096> storage_;  // Spares the usual launch every allocation.
  std::pmr::monotonic_buffer_resource memory_{storage_.data(), storage_.size()};
  std::pmr::vector<Operand> operands_{&memory_};
  std::pmr::vector<std::size_t> roots_{&memory_};
  /// Those that arguments refer to. In braces, the allocator would be taken for a first value.
  std::pmr::forward_list<Value> values_ = std::pmr::forward_list<Value>(&memory_);
  std::pmr::vector<ArrayOwner> owners_{&memory_};
  std::pmr::vector<const detail::Lender*> lenders_{&memory_};
};

}  // namespace kp::python
