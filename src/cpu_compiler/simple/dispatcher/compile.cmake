# Compiles the dispatcher with CLANG, and writes the object's bytes to OUTPUT as a list in C++.

execute_process(
  COMMAND ${CLANG} -x c++ -std=c++20 --target=x86_64-unknown-linux-gnu -march=x86-64 -O2
          -Wall -Wextra -Werror -Wno-missing-field-initializers -fPIC -fvisibility=hidden
          -fno-exceptions -fno-stack-protector -fno-ident -fno-unroll-loops
          -I ../../.. -c dispatcher.cpp -o ${OUTPUT}.o
  WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}
  COMMAND_ERROR_IS_FATAL ANY)

file(READ ${OUTPUT}.o digits HEX)
string(REGEX REPLACE ".." "0x\\0," bytes ${digits})
file(WRITE ${OUTPUT} "${bytes}\n")
