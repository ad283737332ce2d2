#include "support/support.hpp"

int main(int count, char** words) {
  testing::InitGoogleMock(&count, words);
  // No test sees another's cache, or the user's.
  const kp::TemporaryFolder cache;
  const kp::test::ScopedVariable folder("KERNELPACK_CACHE_DIR", cache.path());
  return RUN_ALL_TESTS();
}
