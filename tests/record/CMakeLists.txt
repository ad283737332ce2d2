kernelpack_add_test(record_test SOURCES model_test.cpp replay_test.cpp LIBRARIES kernelpack::record
  USES_TOOLKIT)
