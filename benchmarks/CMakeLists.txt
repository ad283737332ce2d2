# `make bench` builds this target, then runs run.py. Add each benchmark program to it.
add_custom_target(benchmarks)
add_subdirectory(compile)
add_subdirectory(runtime)
add_subdirectory(fleet)
add_subdirectory(tuning)
