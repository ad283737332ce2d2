#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <vector>

namespace kp::bench {

/// Does something once, and gives the seconds that the part which counts took.
using Trial = std::function<double()>;

template <class Work>
double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Prints the medians of two trials and their ratio. They take turns, each going first half the
/// time, so that a drift in the machine's speed falls on both.
inline void compare(const char* what, int rounds, const Trial& ours, const char* peer_name,
                    const Trial& peer) {
  std::vector<double> times[2];
  for (int round = 0; round < rounds; ++round) {
    for (const int side : {round % 2, 1 - round % 2}) {
      times[side].push_back(side == 0 ? ours() : peer());
    }
  }
  const double our_time = median(times[0]);
  const double peer_time = median(times[1]);
  std::printf("%-40s %10.4g ms   %-26s %10.4g ms   ratio %.4g\n", what, 1e3 * our_time, peer_name,
              1e3 * peer_time, our_time / peer_time);
  std::fflush(stdout);
}

}  // namespace kp::bench
