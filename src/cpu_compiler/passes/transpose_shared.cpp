// Swaps the rows and columns of a shared array that threads mostly read down its columns. A GPU's
// banks serve either direction, but only along a row is it a vector load.
//
//     __shared__ float tile[32][81];                __shared__ float tile[81][32];
//     sum += tile[threadIdx.x][i + k];      =>      sum += tile[i + k][threadIdx.x];
//
// Assumes: normalised control flow, and shared variables that are still globals.
// Guarantees: an array is changed only if all its uses are accesses to single elements in one
// kernel. An index that runs on past the end of its row still finds the element in the next one.
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Operator.h>

#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

/// How many rounds a loop is taken to have.
constexpr double usual_rounds = 4;

struct Matrix {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t element_bytes;
};

std::optional<Matrix> as_matrix(const GlobalVariable& variable) {
  const auto* whole = dyn_cast<ArrayType>(variable.getValueType());
  const auto* row = whole == nullptr ? nullptr : dyn_cast<ArrayType>(whole->getElementType());
  if (!is_variable_in(&variable, shared_section) || variable.isDeclaration() || row == nullptr ||
      row->getElementType()->isAggregateType()) {
    return std::nullopt;
  }
  return Matrix{
      static_cast<std::int64_t>(whole->getNumElements()),
      static_cast<std::int64_t>(row->getNumElements()),
      static_cast<std::int64_t>(variable.getDataLayout().getTypeAllocSize(row->getElementType()))};
}

/// A load or a store, whose offset in bytes is the constant plus each term times its scale.
struct Element {
  Use* address = nullptr;
  MapVector<Value*, APInt> terms;
  APInt constant{64, 0};
};

/// False if `pointer` has any other use than to reach single elements.
bool find_elements(Value* pointer, const Element& so_far, const Matrix& matrix,
                   const DataLayout& layout, std::vector<Element>& found) {
  return all_of(pointer->uses(), [&](Use& use) {
    Element element = so_far;
    if (auto* step = dyn_cast<GEPOperator>(use.getUser())) {
      return step->collectOffset(layout, 64, element.terms, element.constant) &&
             find_elements(step, element, matrix, layout, found);
    }

    User* access = use.getUser();
    const auto is_whole = [&](const APInt& bytes) { return bytes.srem(matrix.element_bytes) == 0; };
    element.address = &use;
    found.push_back(element);
    return (isa<LoadInst>(access) || (isa<StoreInst>(access) && use.getOperandNo() == 1)) &&
           std::cmp_equal(layout.getTypeStoreSize(getLoadStoreType(access)).getFixedValue(),
                          matrix.element_bytes) &&
           is_whole(element.constant) && all_of(make_second_range(element.terms), is_whole);
  });
}

Instruction* access_of(const Element& element) {
  return cast<Instruction>(element.address->getUser());
}

bool is_mostly_read_down(ArrayRef<Element> elements, const Matrix& matrix, const Flow& flow) {
  const Shapes shapes(flow, GroupModel::usual_group());
  double down = 0;
  double otherwise = 0;
  for (const Element& element : elements) {
    const Stride stride = shapes.stride(element.address->get());
    const double weight =
        std::pow(usual_rounds, flow.loops.getLoopDepth(access_of(element)->getParent()));
    const auto moves_in_row = [&](const auto& term) {
      return term.second.srem(matrix.columns * matrix.element_bytes) != 0 &&
             !shapes.is_uniform(term.first);
    };
    if (stride == matrix.columns * matrix.element_bytes && none_of(element.terms, moves_in_row)) {
      down += weight;
    } else if (stride != 0) {
      otherwise += weight;
    }
  }
  return down > 3 * otherwise;
}

void transpose(GlobalVariable& variable, const Element& element, const Matrix& matrix,
               ScalarEvolution& evolution) {
  Builder builder(access_of(element));
  const auto number = [&](std::int64_t value) {
    return ConstantInt::getSigned(builder.getInt32Ty(), value);
  };

  const std::int64_t first = element.constant.getSExtValue() / matrix.element_bytes;
  Value* row = number(first / matrix.columns);
  Value* column = number(first % matrix.columns);
  for (const auto& [term, bytes] : element.terms) {
    const std::int64_t scale = bytes.getSExtValue() / matrix.element_bytes;
    const bool is_row = scale % matrix.columns == 0;
    Value* narrow = without_extension(term);
    Value* index = narrow->getType()->isIntegerTy(32)
                       ? narrow
                       : builder.CreateSExtOrTrunc(term, builder.getInt32Ty());
    index = builder.CreateMul(index, number(is_row ? scale / matrix.columns : scale));
    Value*& sum = is_row ? row : column;
    sum = builder.CreateAdd(index, sum);
  }

  // A column beyond either end of its row is in another row. The bias makes the division round
  // down.
  if (!evolution.isKnownPredicateAt(CmpInst::ICMP_ULT, evolution.getSCEV(column),
                                    evolution.getSCEV(number(matrix.columns)),
                                    access_of(element))) {
    const std::int64_t bias = (1 << 30) / matrix.columns;
    Value* biased = builder.CreateAdd(column, number(bias * matrix.columns));
    Value* carry =
        builder.CreateSub(builder.CreateUDiv(biased, number(matrix.columns)), number(bias));
    column = builder.CreateSub(column, builder.CreateMul(carry, number(matrix.columns)));
    row = builder.CreateAdd(row, carry);
  }

  Type* type = getLoadStoreType(access_of(element));
  Value* start = builder.CreateGEP(ArrayType::get(type, matrix.rows), &variable, column);
  *element.address = builder.CreateGEP(type, start, row);
  if (auto* load = dyn_cast<LoadInst>(access_of(element))) {
    load->setAlignment(std::min(load->getAlign(), Align(matrix.element_bytes)));
  } else {
    auto* store = cast<StoreInst>(access_of(element));
    store->setAlignment(std::min(store->getAlign(), Align(matrix.element_bytes)));
  }
}

void transpose_if_better(GlobalVariable& variable, const Matrix& matrix, const Lowering& lowering) {
  std::vector<Element> elements;
  variable.removeDeadConstantUsers();
  if (!find_elements(&variable, {}, matrix, variable.getDataLayout(), elements) ||
      elements.empty()) {
    return;
  }

  Function& kernel = *access_of(elements.front())->getFunction();
  const auto is_in_kernel = [&](const Element& element) {
    return access_of(element)->getFunction() == &kernel;
  };
  if (!lowering.is_kernel(&kernel) || !all_of(elements, is_in_kernel) ||
      !is_mostly_read_down(elements, matrix, Flow(kernel))) {
    return;
  }

  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  AssumptionCache assumptions(kernel);
  const TargetLibraryInfoImpl no_library;
  TargetLibraryInfo library(no_library);
  ScalarEvolution evolution(kernel, library, assumptions, dominators, loops);
  for (const Element& element : elements) {
    transpose(variable, element, matrix, evolution);
  }
}

}  // namespace

void transpose_shared(Lowering& lowering) {
  // A report or a debugger shows places in the array as the source has it.
  const BackendOptions& options = lowering.options;
  if (options.checked || options.races || options.debug || options.simple_form) {
    return;
  }

  for (GlobalVariable& variable : lowering.module.globals()) {
    if (const std::optional<Matrix> matrix = as_matrix(variable)) {
      transpose_if_better(variable, *matrix, lowering);
    }
  }
}

}  // namespace kp::cpu_compiler
