// bin/rebuild SOURCE RESULT: the worker that compiles one kept request again. Each has a process of
// its own, since NVRTC does not scale across threads and nvJitLink keeps bad state after an error.

#include <cstdio>

#include "core/text.hpp"
#include "record/engine/recorder.hpp"
#include "record/engine/stand_in.hpp"
#include "record/model/session.hpp"
#include "record/toolkit/engine.h"

namespace kp::record {
namespace {

void rebuild_file(const fs::path& source_file, const fs::path& result_file) {
  const KeptSource source = decode_source(read_file(source_file));
  const Request& request = source.request;
  const Moment start = std::chrono::system_clock::now();
  const Compilation compilation =
      stand_in_for(*request.compiler, source.compiler_path).compile_for_real(request);
  // The parent shows this if it did not expect a failure.
  std::fputs(std::string(compilation.answer.output(output::log)).c_str(), stderr);
  Capture capture = capture_compilation(request, identify(request), compilation, start);
  capture.parts.erase(preprocessed_source_label);
  Session::deposit(result_file, capture.encode());
}

}  // namespace
}  // namespace kp::record

int kernelpack_engine_rebuild(int count, char** arguments) {
  if (count != 3) {
    std::fputs("This program is a part of `kernelpack retarget`.\n", stderr);
    return 2;
  }
  try {
    kp::record::rebuild_file(arguments[1], arguments[2]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
