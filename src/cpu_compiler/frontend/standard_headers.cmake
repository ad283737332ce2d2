# Copies the standard headers among STANDARD, which is a compiler's search path, to two folders:
#
#   standard/c++/  the C++ library's, with those for this processor among them
#   standard/c/    the C library's and Linux's

foreach(folder IN LISTS STANDARD)
  file(GLOB entries ${folder}/*)
  # The processor's folder is on the path itself, and gets its own turn.
  list(FILTER entries EXCLUDE REGEX "-linux-gnu$")
  if(folder MATCHES "/include/c\\+\\+(/|$)")
    file(COPY ${entries} DESTINATION ${FOLDER}/standard/c++)
  elseif(EXISTS ${folder}/features.h)
    file(COPY ${entries} DESTINATION ${FOLDER}/standard/c)
  endif()
endforeach()
