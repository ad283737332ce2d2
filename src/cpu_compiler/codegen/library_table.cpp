// Writes the tables of cpu_abi.hpp as constants.
#include "cpu_compiler/codegen/codegen.hpp"

namespace kp::cpu_compiler {
namespace {

class TableWriter {
 public:
  explicit TableWriter(Module& module) : module_(module) {}

  template <typename Number>
  Constant* word(Number value) const {
    return ConstantInt::get(Type::getInt32Ty(module_.getContext()), static_cast<unsigned>(value));
  }

  [[nodiscard]] Constant* half_word(unsigned value) const {
    return ConstantInt::get(Type::getInt16Ty(module_.getContext()), value);
  }

  Constant* text(StringRef value) {
    return global(ConstantDataArray::getString(module_.getContext(), value));
  }

  Constant* words(ArrayRef<std::uint32_t> numbers) {
    return global(ConstantDataArray::get(module_.getContext(), numbers));
  }

  /// The fields of a `Struct`, in order.
  template <typename Struct>
  Constant* row(ArrayRef<Constant*> fields) const {
    Constant* value = ConstantStruct::getAnon(fields);
    if (module_.getDataLayout().getTypeAllocSize(value->getType()) != sizeof(Struct)) {
      throw std::logic_error("a table does not match cpu_abi.hpp");
    }
    return value;
  }

  Constant* table(ArrayRef<Constant*> rows) {
    return global(ConstantStruct::getAnon(module_.getContext(), rows));
  }

  GlobalVariable* global(Constant* value) {
    return new GlobalVariable(module_, value->getType(), true, GlobalValue::PrivateLinkage, value);
  }

 private:
  Module& module_;
};

Constant* kernel_row(TableWriter& writer, const KernelCode& kernel, unsigned common_flags) {
  std::vector<Constant*> variants;
  variants.reserve(kernel.variants.size());
  for (const Variant& variant : kernel.variants) {
    variants.push_back(writer.row<abi::Variant>(
        {variant.entry, writer.word(variant.instruction_set), writer.word(variant.layout),
         writer.word(variant.width), writer.word(variant.shortest_row),
         writer.word(variant.stack_bytes), writer.word(variant.scratch_bytes),
         writer.word(variant.suspends), writer.half_word(variant.strip.threads),
         writer.half_word(variant.strip.fuses_rows ? 1 : 0)}));
  }

  const unsigned flags =
      common_flags | (kernel.hardware_flushes_denormals ? abi::kernel_flushes_denormals : 0);
  return writer.row<abi::Kernel>(
      {writer.text(kernel.name), writer.table(variants), writer.word(variants.size()),
       writer.word(kernel.static_shared_bytes), writer.word(flags), writer.word(0)});
}

}  // namespace

void add_library_table(Lowering& lowering) {
  const bool checked = lowering.options.checked || lowering.options.races;
  const unsigned flags =
      (checked ? abi::kernel_checked : 0) | (lowering.options.races ? abi::kernel_watched : 0);
  Module& module = lowering.module;
  TableWriter writer(module);

  std::vector<Constant*> variables;
  for (GlobalVariable* variable : to_vector(make_pointer_range(module.globals()))) {
    const bool for_host = is_contained(lowering.variables, variable);
    if (for_host || checked) {
      const TypeSize size = module.getDataLayout().getTypeAllocSize(variable->getValueType());
      variables.push_back(writer.row<abi::Variable>(
          {writer.text(for_host ? variable->getName() : ""), variable,
           ConstantInt::get(Type::getInt64Ty(module.getContext()), size)}));
    }
    variable->setConstant(variable->isConstant() && !for_host);
    variable->setSection("");
  }

  std::vector<Constant*> kernels;
  std::vector<Constant*> details;
  for (const KernelCode& kernel : lowering.kernels) {
    kernels.push_back(kernel_row(writer, kernel, flags));
    details.push_back(writer.row<abi::KernelDetails>({writer.words(kernel.parameter_sizes),
                                                      writer.word(kernel.parameter_sizes.size()),
                                                      writer.word(kernel.most_threads)}));
  }

  for (GlobalValue& symbol : module.global_values()) {
    if (!symbol.isDeclaration() && !symbol.hasLocalLinkage()) {
      symbol.setLinkage(GlobalValue::InternalLinkage);
    }
    // A kernel may be named like a function that the code generator calls.
    if (!symbol.isDeclaration() &&
        (is_c_library_function(symbol.getName()) || symbol.getName() == abi::library_symbol)) {
      symbol.setName(symbol.getName() + ".own");
    }
  }

  GlobalVariable* library = writer.global(writer.row<abi::Library>(
      {writer.word(lowering.abi_version), writer.word(kernels.size()),
       writer.word(variables.size()), writer.word(lowering.site_count), writer.table(kernels),
       writer.table(variables), writer.table(details)}));
  library->setName(abi::library_symbol);
  library->setLinkage(GlobalValue::ExternalLinkage);
}

}  // namespace kp::cpu_compiler
