# Puts Boost.Context's stack switch into the static library `target`. It is a few objects of assembly
# that need nothing else, so those who link the library need no Boost. They stay members of their
# own, which a program that has Boost's already does not take.
function(kernelpack_add_context_switch target)
  find_path(KERNELPACK_BOOST_CONTEXT_INCLUDE boost/context/detail/fcontext.hpp REQUIRED)
  find_library(KERNELPACK_BOOST_CONTEXT libboost_context.a REQUIRED)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${KERNELPACK_BOOST_CONTEXT})

  execute_process(COMMAND ${CMAKE_AR} t ${KERNELPACK_BOOST_CONTEXT}
    OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" members "${listing}")
  list(FILTER members INCLUDE REGEX "^(make_|jump_|ontop_|fcontext)")
  if(NOT members)
    message(FATAL_ERROR "${KERNELPACK_BOOST_CONTEXT} was built without fcontext, its default switch.")
  endif()

  list(TRANSFORM members PREPEND ${CMAKE_CURRENT_BINARY_DIR}/ OUTPUT_VARIABLE objects)
  add_custom_command(
    OUTPUT ${objects}
    COMMAND ${CMAKE_AR} x ${KERNELPACK_BOOST_CONTEXT} ${members}
    COMMAND ${CMAKE_COMMAND} -E touch ${objects}
    DEPENDS ${KERNELPACK_BOOST_CONTEXT}
    COMMENT "Taking the stack switch from Boost.Context"
    VERBATIM)
  target_sources(${target} PRIVATE ${objects})
  target_include_directories(${target} SYSTEM PUBLIC
    $<BUILD_INTERFACE:${KERNELPACK_BOOST_CONTEXT_INCLUDE}>)
endfunction()
