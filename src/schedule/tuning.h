#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/machine.h"

// Every number that was chosen for speed, with its reason. None of them changes a result, beyond the order of a sum.
// The figures are an H100's unless they name a card. A cost is in about the time of an addition (ir/cost.h).
namespace mudarun::tuning {

// Every GPU kernel

inline constexpr std::int64_t kThreads = 256;  // in a block, unless there is reason for another number
// Accesses of 16 bytes move 2.99 TB/s, and those of 4 bytes 2.39.
inline constexpr std::int64_t kPackBytes = 16;
// Up to about this many threads on each multiprocessor, the more threads the sooner a kernel ends.
inline constexpr std::int64_t kFewThreads = 1024;
// A thread adds this many f32 terms, or sums of terms, in f32. A longer run is carried in f64, or it would drift.
inline constexpr std::int64_t kLongestF32Run = 32;

// Flat kernels

// Longer formulas have enough work in flight without being unrolled.
inline constexpr std::size_t kLongestUnrolledFormula = 96;
// A thread that loops, or cannot pack its loads, takes several units at a time so as to have about this many in flight.
inline constexpr std::int64_t kLoadsInFlight = 32;
inline constexpr std::int64_t kMostUnrolledUnits = 4;
// Beyond these, several points a thread would cost more in registers and compiling than wide accesses gain.
inline constexpr std::size_t kLongestPackedFormula = 1000;
inline constexpr std::int64_t kMostPackedWords = 20;  // of 32 bits, that a point stores
// A thread with more stores than this needs many registers, and smaller blocks leave fewer of those unused.
inline constexpr std::size_t kMostStoresOfLightThread = 8;
inline constexpr std::int64_t kHeavyThreads = 128;
// A block adds to its own copy of small tables in shared memory, once each entry gets this many additions from it.
inline constexpr std::int64_t kMostPrivateBytes = 40 << 10;
inline constexpr std::int64_t kAdditionsPerPrivateEntry = 3;
inline constexpr std::int64_t kPrivateThreads = 1024;
// On an H200 a memcpy node moves 2.7 TB/s and a kernel 4.2, so a large copy of whole words is optimised into a kernel.
inline constexpr std::int64_t kLeastKernelCopyBytes = 16 << 20;

// Reductions of a whole domain

inline constexpr std::int64_t kReducingThreads = 512;
// A block makes each partial result. They come in whole waves, and a further wave pays once every block has this many
// points: it evens out the multiprocessors' loads.
inline constexpr std::int64_t kReducingBlocks = 2;  // for each multiprocessor
inline constexpr std::int64_t kPointsForAnotherWave = 7000;
inline constexpr std::int64_t kMostWaves = 8;
// Every block adds up the partial results that it reads, so there should be no more blocks than are of use.
inline constexpr std::int64_t kTotallingBlocks = 32;  // for each multiprocessor
// Up to this many partial results, each warp adding them all up beats the barrier that sharing the work needs.
inline constexpr std::int64_t kMostTotalledByWarp = 320;

// Rows

// A row that is walked several times stays in registers: best at 64 bytes a thread, and at most 128.
inline constexpr std::int64_t kKeptBytesPerThread = 64;
inline constexpr std::int64_t kMostKeptBytesPerThread = 128;
// What one block keeps. A longer row goes to a cluster of blocks, where the GPU has those.
inline constexpr std::int64_t kMostKeptBytesPerBlock = 128 << 10;
inline constexpr std::int64_t kLongestKeptRow = kMostKeptBytesPerBlock / 4;
constexpr std::int64_t longest_kept_row(const Machine& machine) { return kLongestKeptRow * machine.largest_cluster; }
// A row of more bytes than this goes to a cluster too, if the rows alone would leave most multiprocessors idle.
inline constexpr std::int64_t kMostKeptBytesOfLoneBlock = 32 << 10;
// Longer rows are fused with their reductions only if there are enough of them to fill the machine.
inline constexpr std::int64_t kFewestLongRows = 400;
// Rows that a cluster walks without keeping them get this many threads for each multiprocessor.
inline constexpr std::int64_t kLongRowThreads = 4096;
// A walk that is not kept has this many loads of each array in flight in each thread.
inline constexpr std::int64_t kWalkUnroll = 8;
// A thread's copies of a formula stop at this size, beyond which compiling takes longer than it saves.
inline constexpr std::int64_t kMostRowCode = 2400;
// With fewer blocks than this on each multiprocessor, long reductions are cut into pieces, enough for `kPieceBlocks`.
inline constexpr std::int64_t kFewRowBlocks = 3;
inline constexpr std::int64_t kPieceBlocks = 16;
// A piece must repay its partial result and the further kernel.
inline constexpr std::int64_t kShortestRowPiece = 8192;
inline constexpr std::int64_t kShortestColumnPiece = 64;
inline constexpr std::int64_t kLeastCutWork = 1 << 19;
// `argmax` searches only the best piece of a line, where the pass that this saves repays three more small kernels.
inline constexpr std::int64_t kFewestSearchedInPieces = 1 << 22;
// A column of up to this length is searched whole, since fetching a piece of it would cost nearly as much.
inline constexpr std::int64_t kLongestSearchedColumn = 1000;

// Reducing both ways in one pass

// A multiprocessor keeps this many bytes of columns' results in registers. A longer row needs a cluster, and one
// that is too long for that takes two passes.
inline constexpr std::int64_t kRunBytes = 64 << 10;
// A run's result is written and read again, so a shorter run would save little. A longer one would drift in f32.
inline constexpr std::int64_t kShortestRun = 8;
inline constexpr std::int64_t kLongestRun = 64;

// Tiles

// A load that steps this far from point to point uses little of each 32-byte sector that it fetches.
inline constexpr std::int64_t kShortestTiledStep = 8;
inline constexpr std::int64_t kShortestTiledAxis = 24;
inline constexpr std::int64_t kFewestTiledPoints = 1 << 16;
// The larger tile has 16 loads in flight in each thread. Tiles stay small enough for six blocks on a multiprocessor.
inline constexpr std::int64_t kLargeTile = 64;
inline constexpr std::int64_t kSmallTile = 32;
inline constexpr std::int64_t kMostTileBytes = 36 << 10;

// Sweeps: which loops become one

// A sweep starts at most this many loops before a stencil, which leaves room for a pass's sources and edge lines.
inline constexpr std::size_t kSweepLookAhead = 6;
// The search for a sweep's length ends after this many loops that bring no gain.
inline constexpr std::size_t kSweepPatience = 12;
// Beyond these, compiling takes more than about a second.
inline constexpr std::size_t kMostSweepOps = 1200;
inline constexpr std::size_t kMostSweepStages = 48;
// Estimates are rough, so a sweep must promise this speed against plain kernels.
inline constexpr double kLeastSweepGain = 1.1;
// A sweep that ends where a loop's pass does is taken over another that promises up to this much more.
inline constexpr double kWholePassBonus = 1.5;
// Likewise one that takes all the loops that are left, since a few left over would gain little by themselves.
inline constexpr double kLastSweepBonus = 1.2;
// How much the extents of a sweep's arrays may differ, and how far from its point a stage may read.
inline constexpr std::int64_t kMostShrinkage = 32;
inline constexpr std::int64_t kFarthestTap = 8;
// An input's points may be this many elements apart, as a colour image's are, and still be loaded a row at a time.
inline constexpr std::int64_t kMostComponents = 4;
// A patch of at most one point in this many is behind a branch.
inline constexpr std::int64_t kRarePatch = 8;

// Sweeps: their tiles

inline constexpr std::int64_t kSweepAlignment = 4;        // columns; 16 bytes of f32
inline constexpr std::int64_t kFewestSweepThreads = 128;  // in a block
inline constexpr std::int64_t kMostSweepRows = 4;         // of a thread
// Taller strips would save under 7% of halo, and leave multiprocessors idle for longer at the end.
inline constexpr std::int64_t kMostSweepPlanes = 128;
// The blocks on each multiprocessor that the first axis is cut for, in turn.
inline constexpr std::array<std::int64_t, 9> kSweepWaves = {1, 2, 3, 4, 5, 6, 8, 12, 16};
// A warp that walks alone needs two rows of loads in flight to hide their latency. It takes a third if the walk is
// unrolled three times, since the rows then stay in their registers.
inline constexpr std::int64_t kSweepRowsAhead = 2;
// The walk is unrolled up to this often, while that makes no more instructions than the cache for them holds.
inline constexpr std::int64_t kLongestSweepUnroll = 5;
inline constexpr std::int64_t kMostSweepCode = 3000;
// A second version of the walk for interior tiles doubles the time to compile, so it must serve most of a long kernel.
inline constexpr double kLeastInteriorShare = 0.6;
inline constexpr double kLeastCyclesForInterior = 30'000;

// Sweeps: the estimate of their time, in cycles and instructions

inline constexpr double kLaunchCycles = 2000;
// For each multiprocessor: 2.8 TB/s from memory, and 5 TB/s for arrays that stay in the L2 cache.
inline constexpr double kMemoryBytesPerCycle = 12.2;
inline constexpr double kCacheBytesPerCycle = 22;
inline constexpr double kCachedBytes = 30e6;
inline constexpr double kHaloMisses = 0.5;    // the share of a halo's loads that go to memory
inline constexpr double kRereadShare = 0.12;  // what a plain kernel loses for each further row that it reads
inline constexpr double kStallShare = 0.45;   // what a scheduler with one warp loses, against its cycles of issue
// An unrolled walk issues at full speed up to `kFreeSweepCode` instructions, and loses `kLongCodeShare` for each time
// as many again. Both are fitted to timings on an H200.
inline constexpr double kFreeSweepCode = 1500;
inline constexpr double kLongCodeShare = 0.3;
inline constexpr double kDependentCycles = 5;
inline constexpr double kExchangeCycles = 30;
inline constexpr double kBarrierCycles = 50;
inline constexpr double kLoadCycles = 700;
inline constexpr double kSpillPenalty = 1.5;
inline constexpr std::int64_t kShuffleCost = 2;
inline constexpr std::int64_t kStageCost = 2;
inline constexpr std::int64_t kRowAccessCost = 5;
inline constexpr std::int64_t kAccessCost = 3;
inline constexpr std::int64_t kDirectLoadCost = 4;
inline constexpr std::int64_t kSweepBaseRegisters = 16;

// Sweeps on the host

// The fields of a band fit a core's L2 cache, unless the band must be taller to be this many times its halo.
inline constexpr std::int64_t kHostBandBytes = 512 << 10;
inline constexpr std::int64_t kHostBandHalos = 3;
// Less work, in bytes of fields, is over before another thread has woken.
inline constexpr std::int64_t kLeastParallelSweepBytes = 1 << 20;

// Short axes, unrolled inside the thread

inline constexpr std::int64_t kLongestShortAxis = 32;
// A thread that takes more neighbouring elements than this would leave its warp's accesses uncoalesced.
inline constexpr std::int64_t kLongestDenseShortAxis = 8;
// An axis of the domain is unrolled once its points repeat this much work.
inline constexpr std::int64_t kLeastSharedCost = 12;
inline constexpr std::size_t kMostUnrolledOps = 2000;
inline constexpr std::size_t kMostUnrolledOutputs = 64;

// Loops on the host

// Along a shorter axis, a block of lanes would be mostly overhead.
inline constexpr std::int64_t kShortestHostLine = 24;
// A block that runs across such short lines works out indices for each lane, which takes the evaluator about 4 ns.
inline constexpr std::int64_t kCostOfHostIndices = 20;
// A thread keeps the terms of a row of up to this length on its stack, if it would otherwise compute them twice.
inline constexpr std::int64_t kLongestKeptHostRow = 1 << 14;
// Down columns, a core reads memory up to twice as fast from four rows at once as from one, and no faster from more.
inline constexpr std::int64_t kHostRowsTogether = 4;
// Rows with fewer columns than this share a page of memory, which is read fastest one row at a time.
inline constexpr std::int64_t kFewestHostColumnsTogether = 1024;
// A column reduction of more ops than this is bound by its arithmetic, and gains nothing from several rows at once.
inline constexpr std::size_t kLongestHostColumnFormula = 20;
// Work on more points than this takes so long that a thread to watch for Ctrl-C meanwhile adds little.
inline constexpr std::int64_t kMostUnwatchedHostPoints = 1 << 25;
// From this size on, a buffer asks for huge pages, which spare a pass over it most of its misses in the page tables.
inline constexpr std::int64_t kLeastHugePagedBytes = 4 << 20;
// Less work than this is not worth handing to another thread.
inline constexpr std::int64_t kHostWorkOfTask = 1 << 18;
// A thread asks again whether there is compiled code after about this much, which is a few milliseconds.
inline constexpr std::int64_t kHostWorkOfCall = 1 << 24;
// A tile of this many lines and lanes uses all of each cache line that it reads across, and fits the first cache.
inline constexpr std::int64_t kHostTileLines = 32;
inline constexpr std::int64_t kHostTileWidth = 64;
// Lines at an edge take several times as long unless they get vector code of their own, which is worth compiling if
// more than one in this many is such a line.
inline constexpr std::int64_t kHostLinesPerEdgeLine = 100;
// A core can mistake a load for a read of a recent store if their addresses end alike. Compiled code that updates a
// column of rows a multiple of this apart then takes 4 to 20 times as long on an EPYC as the evaluator, which does a
// block's loads before its stores.
inline constexpr std::int64_t kLookalikeBytes = 512;
// A scatter is cut into a fixed number of parts, so that its sums do not depend on how many threads there are.
inline constexpr std::int64_t kHostScatterParts = 16;
inline constexpr std::int64_t kPointsPerPrivateElement = 2;
inline constexpr std::int64_t kFewestHostPartPoints = 1 << 13;
// The evaluator does this much work in about the 0.4 s that compiling takes, in the 0.05 s that each further loop adds
// to that, and in the time of writing one op's text.
inline constexpr std::int64_t kHostWorkOfCompiling = std::int64_t{1} << 31;
inline constexpr std::int64_t kHostWorkOfFurtherText = 1 << 28;
inline constexpr std::int64_t kHostWorkOfText = 2000;
// Even when it is being timed, a graph stays with the evaluator if that has done less than this.
inline constexpr std::int64_t kLeastCompiledHostWork = 1 << 24;
// While a graph is timed, a loop is compiled only if it takes one part in this many of the evaluator's work. That
// bounds the wait for the compiler.
inline constexpr std::int64_t kMostTimedHostTexts = 128;

// Storing or recomputing, and fusing

// A kernel stops growing at this many ops, or this many outputs: beyond them it runs out of registers.
inline constexpr std::size_t kMostOps = 256;
inline constexpr std::size_t kMostOutputs = 16;
// Kernels up to this size take as long to launch as to run.
inline constexpr std::int64_t kSmallPoints = 1 << 15;
// The work that a reader may take on at each point, to save one load and its share of a store.
inline constexpr std::int64_t kMostRepeatedCost = 24;
// The same within a reduction, where a point may move as little as two bytes, and saves only a load from the cache.
inline constexpr std::int64_t kMostRepeatedInnerCost = 4;
// The same within a row, where the threads mostly still hold the value.
inline constexpr std::int64_t kMostRepeatedRowCost = 96;
// Lowering stores a value that one loop needs at several points, unless it costs no more than this.
inline constexpr std::int64_t kMostRepeatedFormulaCost = 3;
inline constexpr std::size_t kMostRepeatedFormulaOps = 64;
// It first repeats a value that is only sampled, or that has more elements than kSmallValue and twice its inputs.
inline constexpr std::int64_t kMostRepeatsOfSample = 8;
inline constexpr std::int64_t kMostRepeatsOfLargeValue = 256;
inline constexpr std::int64_t kSmallValue = 1 << 22;
// Nodes share scratch of this size even if that orders them, since their kernels fill the device anyway.
inline constexpr std::int64_t kLargeScratchBytes = 16 << 20;
// Within a node, scratch of more elements than this is used again once it is dead.
inline constexpr std::int64_t kSmallestRecycled = 1 << 15;
// This much work takes about as long as launching a kernel does.
inline constexpr std::int64_t kCostOfLaunch = 1 << 24;
// How many kernels back a loop may move to find one to join.
inline constexpr std::size_t kLookBack = 24;
// How many loops away a reduction may be to be widened along with a store.
inline constexpr std::size_t kReductionsLookAround = 6;

// Unrolling a `repeat`

// In tasks. A loop of up to `whole` is written out. A longer one loops over a `chunk`, which shares the cost of the
// conditional node and of what cannot fuse across its ends. Once `in_all` have been added, loops stay as they are.
struct UnrollingLimits {
  std::int64_t whole, chunk, in_all;
};
inline constexpr UnrollingLimits kUnrollingToFuse{2048, 512, 20'000};
inline constexpr UnrollingLimits kUnrollingToLaunch{4096, 256, 200'000};
// A chunk is a multiple of this many passes, which sweeps and ping-pong divide evenly.
inline constexpr std::int64_t kRoundPasses = 48;
// In a loop this short, within this many passes of the loops around it, views take each pass's number. Copies then stay
// memcpy nodes, libraries work in place, and extents are exact.
inline constexpr std::int64_t kShortLoop = 64;
inline constexpr std::int64_t kShortNest = 4096;
// Up to this many passes are lowered one by one to settle what the range of an index leaves in doubt.
inline constexpr std::int64_t kMostPassesInDoubt = 10'000;

// Library calls

// A product goes to the library from this many multiplications, where a call takes no longer than a loop. Its matrices
// must be large enough for tiles, and reuse each element: anything thinner is bound by memory, and gains by fusing.
inline constexpr double kLeastLibraryProduct = 1 << 20;
inline constexpr std::int64_t kShortestProductSide = 4;
inline constexpr std::int64_t kShortestProductDepth = 8;
inline constexpr std::int64_t kSmallestProductMatrix = 256;
// With a shorter side than this, storing a factor costs more than computing it again for each row or column.
inline constexpr std::int64_t kShortestSideForStoring = 16;
inline constexpr std::int64_t kMostSwollenFactorBytes = 64 << 20;
// From this side on, cuBLAS repays copying operands whose strides it does not take.
inline constexpr std::int64_t kShortestSideForCopying = 128;
// Our own tiled product does not cut the depth, so a deep one needs enough results to fill the GPU.
inline constexpr std::int64_t kFewestTiledResults = 1 << 17;
inline constexpr std::int64_t kLongestLoneDepth = 1024;
// For a few vectors of f32 times a large matrix, our own kernel is 1.2 to 2.7 times as fast as cuBLAS on an H200. It
// is best with few threads that each have many rows in flight.
inline constexpr std::int64_t kMostThinVectors = 16;
inline constexpr std::int64_t kShortestThinSide = 512;
inline constexpr std::int64_t kSmallestThinMatrix = 1 << 22;
inline constexpr std::int64_t kThinThreads = 128;
inline constexpr std::int64_t kThinBlocks = 2;  // for each multiprocessor
inline constexpr std::int64_t kThinRowsAhead = 16;
// A piece of the depth repays its results, and its part of the vectors fits in shared memory.
inline constexpr std::int64_t kShortestThinPiece = 64;
inline constexpr std::int64_t kLongestThinPiece = 512;
// Up to this side, solving and factorising fit in a thread's registers as formulas; one less for complex numbers.
inline constexpr std::int64_t kLargestSmallMatrix = 4;
// With fewer columns than this, and more rows, a scan down the columns gains by transposing them first.
inline constexpr std::int64_t kFewestScannedColumns = 1024;
// A filter with more taps is quicker through Fourier transforms.
inline constexpr std::int64_t kMostSummedTaps = 512;

// A loop in one kernel

// Fewer passes fuse well enough once they are unrolled.
inline constexpr std::int64_t kFewestFusedPasses = 12;
inline constexpr std::size_t kMostFusedTasks = 48;
// A kernel cannot be stopped or watched, so it takes at most this many passes and a loop around it does the rest. The
// unroller counts it as a task for every `kPassesPerTask`, and so keeps that loop.
inline constexpr std::int64_t kMostFusedPasses = 1 << 16;
inline constexpr std::int64_t kPassesPerTask = 32;

// Marches

// Few columns cannot hide the latency of memory, so each loads this much of the coming passes ahead, into registers.
inline constexpr std::int64_t kMarchAheadBytes = 256;
inline constexpr std::int64_t kMostMarchStride = 24;  // passes
// With enough columns, a few passes at a time only spread the cost of the loop.
inline constexpr std::int64_t kWideMarchStride = 4;
inline constexpr std::size_t kMostMarchCode = 900;
// On the host a thread takes this many columns through all passes, so that what they carry stays in its cache.
inline constexpr std::int64_t kHostMarchColumns = 1024;

// Resident loops, in nanoseconds. They stay in one block, since a loop in a cluster of eight takes 1.3 to 2.7 times as
// long as its kernels do on an H200.

// A small kernel that waits for another in a graph, and its share of a sweep or of a kernel that fuses several passes.
inline constexpr std::int64_t kLaunchTime = 1300;
inline constexpr std::int64_t kFusedLaunchTime = 400;
inline constexpr std::int64_t kWhileNodeTime = 500;  // for a pass, where the node holds several
inline constexpr std::int64_t kBarrierTime = 80;
inline constexpr std::int64_t kBlockReductionTime = 150;
inline constexpr std::int64_t kDependentOpTime = 3;
inline constexpr std::int64_t kBlockOpsPerTime = 50;
// Beyond this much code, a block of 1024 threads would run out of registers.
inline constexpr std::size_t kMostCodeOfFullBlock = 100;
inline constexpr std::int64_t kMostResidentBytes = 40 << 10;
// Asking whether the run has failed or been stopped takes as long as several passes.
inline constexpr std::int64_t kPassesPerFailureCheck = 1024;

// Updates that read thin slices of what they overwrite

// Each update then costs a small kernel, and not a pass over memory; that pays from about this size on.
inline constexpr std::int64_t kFewestSlicedPoints = 1 << 19;
inline constexpr std::int64_t kThinness = 64;  // points of the update for each element of a slice
inline constexpr std::size_t kFewestSlicedUpdates = 4;
inline constexpr std::size_t kMostSlicedUpdates = 16;

// A single value that follows from its own earlier version is computed again only while it takes this few ops.
// Otherwise every pass of a loop would have a longer kernel than the pass before.
inline constexpr std::size_t kMostRecurringOps = 6;

// Sharing a kernel's text

// A number in the text saves a register or an addition, so a few kernels that differ in numbers keep texts of their
// own.
inline constexpr std::size_t kFewestSharingTexts = 4;
inline constexpr std::size_t kMostSharingParameters = 256;

// Ranks

// A rank works out its halo along with its own rows, so the halo is a small share of them. The deepest serves a sweep.
inline constexpr std::int64_t kRowsPerHaloRow = 16;
inline constexpr std::int64_t kDeepestHalo = 8;
// Overlapping an exchange computes six more rows for each row of halo, which this keeps under a tenth of the work. It
// is reasoned, not measured.
inline constexpr std::int64_t kRowsPerSpoiltRow = 64;
// Columns are copied out before a gather if that makes it this many times smaller, which repays the further kernel.
inline constexpr std::int64_t kLeastNarrowing = 2;

// A `while` node

// The node costs 3.4 us a pass, however many passes of the loop that holds. Those that its end leaves over each cost a
// launch for nothing, which is short only for small kernels.
inline constexpr std::int64_t kGuardedPasses = 8;
inline constexpr std::int64_t kMostGuardedSteps = 32;
inline constexpr std::int64_t kMostGuardedPoints = 1 << 22;

}  // namespace mudarun::tuning
