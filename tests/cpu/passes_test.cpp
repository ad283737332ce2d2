// Each pass and analysis of the CPU back end, on a few lines of IR.
//
// A case is a file in ir/. Its line `; PASSES:` names rows of the table of passes, which run in
// that order. LLVM's FileCheck then matches its `; CHECK` lines against what `--cpu-dump` would
// print after the last of them, or against "refused: " and the message. Functions that are not
// `internal` are kernels, and the primitives need no declaration. A case for Arm has the line
// `; TARGET: cpu_aarch64`.
#include <gmock/gmock.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/FileCheck/FileCheck.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/named_pass.hpp"

namespace kp::cpu_compiler {
namespace {

const std::filesystem::path case_folder = KERNELPACK_TESTS_DIR "/cpu/ir";

constexpr std::string_view declarations = R"(
  declare i32 @__kp_thread_index(i32)
  declare i32 @__kp_block_index(i32)
  declare i32 @__kp_block_size(i32)
  declare i32 @__kp_lane()
  declare void @__kp_barrier()
  declare i32 @__kp_barrier_count(i32)
  declare void @__kp_grid_sync()
  declare void @__kp_sync_warp(i32)
  declare i32 @__kp_shuffle(i32, i32, i32)
  declare i32 @__kp_ballot(i32, i1)
  declare i32 @__kp_active_mask()
  declare ptr @__kp_shared_base()
  declare void @__kp_exit()
)";

using PassNames = SmallVector<StringRef>;

std::vector<std::string> case_names() {
  std::set<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(case_folder)) {
    names.insert(file.path().stem());
  }
  return {names.begin(), names.end()};
}

std::string read_case(const std::string& name) {
  std::ifstream file(case_folder / (name + ".ll"));
  return {std::istreambuf_iterator<char>(file), {}};
}

/// "frontend", which changes nothing, and then those of the case.
PassNames passes_of(StringRef text) {
  PassNames names = {"frontend"};
  text.split("; PASSES:").second.split('\n').first.split(names, ' ', -1, /*KeepEmpty=*/false);
  return names;
}

std::unique_ptr<Module> parse_case(const std::string& text, LLVMContext& context) {
  SMDiagnostic error;
  auto module = parseAssemblyString(text + std::string(declarations), error, context);
  if (module == nullptr) {
    throw std::invalid_argument("line " + std::to_string(error.getLineNo()) + ": " +
                                error.getMessage().str());
  }
  module->setDataLayout("e-i64:64-n8:16:32:64");

  for (Function& function : make_early_inc_range(*module)) {
    if (function.isDeclaration() && function.use_empty()) {
      function.eraseFromParent();
    } else if (primitive_named(function.getName()) != Primitive::none) {
      describe_primitive(function);
    }
  }
  return module;
}

void expect_valid_draft(SimdDraft& draft) {
  EXPECT_FALSE(verifyModule(*draft.kernel.function->getParent(), &errs()));
}

std::string dump_after(const std::string& text, const PassNames& names) {
  LLVMContext context;
  const std::unique_ptr<Module> module = parse_case(text, context);
  const bool for_aarch64 = StringRef(text).contains("; TARGET: cpu_aarch64");
  Lowering lowering = {.module = *module,
                       .options = {.for_aarch64 = for_aarch64, .dump_after = names.back().str()}};
  for (Function* function : definitions(*module)) {
    if (!function->hasLocalLinkage()) {
      lowering.kernels.push_back({.name = function->getName().str(), .function = function});
    }
  }

  std::vector<NamedPass> passes;
  for (const StringRef name : names) {
    const auto* row =
        find_if(pass_table(), [&](const NamedPass& pass) { return pass.name == name; });
    if (row == pass_table().end()) {
      throw std::invalid_argument("there is no pass " + name.str());
    }
    passes.push_back(*row);
    passes.back().only_with = nullptr;
    // A draft is gone from the module by the end.
    if (std::holds_alternative<SimdFormPass>(row->run)) {
      passes.push_back({"verify", expect_valid_draft});
    }
  }

  std::string dump;
  try {
    run_named_passes(lowering, passes, dump);
  } catch (const Refusal& refusal) {
    return std::string("refused: ") + refusal.what();
  }
  EXPECT_FALSE(verifyModule(*module, &errs()));
  return dump;
}

/// What FileCheck has against `dump`; empty if it matches.
std::string mismatches(const std::string& checks, const std::string& dump) {
  std::string complaints;
  SourceMgr sources;
  sources.setDiagHandler(
      [](const SMDiagnostic& diagnostic, void* text) {
        raw_string_ostream stream(*static_cast<std::string*>(text));
        diagnostic.print(nullptr, stream, /*ShowColors=*/false);
      },
      &complaints);

  FileCheck checker({});
  const auto add_source = [&](const std::string& text, StringRef name) {
    SmallString<0> storage;
    const StringRef canonical =
        checker.CanonicalizeFile(*MemoryBuffer::getMemBuffer(text), storage);
    const unsigned number =
        sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(canonical, name), {});
    return sources.getMemoryBuffer(number)->getBuffer();
  };
  if (checker.readCheckFile(sources, add_source(checks, "case"))) {
    throw std::invalid_argument("the CHECK lines are missing or malformed: " + complaints);
  }

  checker.checkInput(sources, add_source(dump, "dump"));
  return complaints;
}

class PassOnIr : public testing::TestWithParam<std::string> {};

TEST_P(PassOnIr, MeetsItsChecksOnlyWithItsLastPass) {
  const std::string text = read_case(GetParam());
  PassNames names = passes_of(text);
  ASSERT_GT(names.size(), 1) << "the case has no line of passes";

  const std::string dump = dump_after(text, names);
  const std::string complaints = mismatches(text, dump);
  EXPECT_TRUE(complaints.empty()) << complaints << '\n' << dump;

  const StringRef last = names.pop_back_val();
  EXPECT_NE(mismatches(text, dump_after(text, names)), "") << "it passes without " << last.str();
}

INSTANTIATE_TEST_SUITE_P(Case, PassOnIr, testing::ValuesIn(case_names()),
                         [](const auto& info) { return info.param; });

TEST(PassTable, EveryPassHasACase) {
  std::set<std::string> tested = {"frontend"};
  for (const std::string& name : case_names()) {
    tested.insert(passes_of(read_case(name)).back().str());
  }
  EXPECT_THAT(pass_names(), testing::UnorderedElementsAreArray(tested));
}

/// Barriers one after another, each of which the whole block may skip.
std::string optional_barriers(int count) {
  std::string text = "@n = global i32 0\n define void @k(ptr %context) {\n %n = load i32, ptr @n\n";
  for (int step = 0; step < count; ++step) {
    const std::string number = std::to_string(step);
    text += "%c" + number + " = icmp ugt i32 %n, " + number + "\n";
    text += "br i1 %c" + number + ", label %wait" + number + ", label %go" + number + "\n";
    text += "wait" + number + ": call void @__kp_barrier()\n br label %go" + number + "\n";
    text += "go" + number + ": store volatile i32 0, ptr %context\n";
  }
  return text + "ret void }";
}

TEST(SplitRegions, CopiesCodeABoundedNumberOfTimes) {
  const auto stores_after_splitting = [](std::size_t count) {
    const std::string dump =
        dump_after(optional_barriers(count), {"plan_variants", "split_regions"});
    const std::size_t stores = StringRef(dump).count("store volatile");
    EXPECT_GE(stores, count);
    return stores;
  };
  EXPECT_LT(stores_after_splitting(200), 12 * stores_after_splitting(20));
}

}  // namespace
}  // namespace kp::cpu_compiler
