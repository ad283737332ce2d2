# Compiles the dispatcher with CLANG for each processor, and writes the objects' bytes to FOLDER as
# lists in C++. The only standard headers at hand are this machine's, so the source is read once,
# and the IR, less the names of this machine's processor, is compiled for each.

set(flags -O2 -fPIC -fno-ident -fno-unroll-loops)
execute_process(
  COMMAND ${CLANG} -x c++ -std=c++20 ${flags} -Wall -Wextra -Werror -Wno-missing-field-initializers
          -fvisibility=hidden -fno-exceptions -fno-stack-protector -fomit-frame-pointer
          -Xclang -disable-llvm-passes -I ../../.. -S -emit-llvm dispatcher.cpp -o -
  WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}
  OUTPUT_VARIABLE ir
  COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE " \"(target-cpu|target-features|tune-cpu)\"=\"[^\"]*\"" "" ir "${ir}")
file(WRITE ${FOLDER}/dispatcher.ll "${ir}")

foreach(processor IN ITEMS x86_64 aarch64)
  set(name ${FOLDER}/dispatcher_${processor})
  execute_process(
    COMMAND ${CLANG} --target=${processor}-unknown-linux-gnu ${flags} -Wno-override-module
            -c ${FOLDER}/dispatcher.ll -o ${name}.o
    COMMAND_ERROR_IS_FATAL ANY)

  file(READ ${name}.o digits HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${digits})
  file(WRITE ${name}.inc "${bytes}\n")
endforeach()
