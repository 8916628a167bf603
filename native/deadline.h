// The moment by which native work must end.
#pragma once

#include <algorithm>
#include <chrono>

namespace plait {

class Deadline {
 public:
  // Takes Python's `Deadline.remaining`, which may be infinite.
  explicit Deadline(double seconds)
      : at_(Clock::now() + std::chrono::duration_cast<Clock::duration>(
                               std::chrono::duration<double>(std::min(seconds, kOneYear)))) {}

  bool expired() const { return Clock::now() >= at_; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr double kOneYear = 365.0 * 24 * 3600;
  Clock::time_point at_;
};

}  // namespace plait
