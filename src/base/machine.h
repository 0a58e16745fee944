#pragma once

namespace mudarun {

// The processes that share the split buffers.
struct Ranks {
  int count = 1;
  int own = 0;
  bool overlap = false;  // whether the device can compute while an exchange is under way
};

// The first architecture with programmatic edges, and the first with clusters of thread blocks.
inline constexpr int kFirstWithEarlyLaunch = 90;
inline constexpr int kFirstWithClusters = 90;
// Every GPU with clusters runs those of this many blocks.
inline constexpr int kLargestPortableCluster = 8;

// What the GPU that plans are made for is like. Without one they are made for an H100.
struct Machine {
  int architecture = 90;
  int multiprocessors = 132;
  Ranks ranks{};
  int largest_cluster = architecture >= kFirstWithClusters ? kLargestPortableCluster : 1;  // in blocks
};

}  // namespace mudarun
