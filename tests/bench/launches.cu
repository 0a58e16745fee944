// Copy bandwidth, and what a small dependent kernel costs by each way of launching it.

#include "timing.cuh"

namespace {

constexpr int kCells = 4096;
constexpr int kSteps = 1000;
constexpr int kPasses = 500;

using Graph = std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)>;

__global__ void relax(float* y, const float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 0.999F * x[i + 1 == n ? 0 : i + 1] + 0.001F;
}

__global__ void add_one(float* a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] += 1;
}

__global__ void test_below(cudaGraphConditionalHandle loop, const float* a, float limit) {
  cudaGraphSetConditional(loop, a[0] < limit ? 1 : 0);
}

__global__ void count_and_relaunch(int* count, int launches) {
  if (++*count % launches == 0) return;
#ifdef __CUDA_ARCH__
  cudaGraphLaunch(cudaGetCurrentGraphExec(), cudaStreamGraphTailLaunch);
#endif
}

Graph make_graph() {
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0));
  return {graph, cudaGraphDestroy};
}

template <class Submit>
void capture_into(cudaGraph_t graph, cudaStream_t stream, const Submit& submit) {
  check(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeThreadLocal));
  submit();
  check(cudaStreamEndCapture(stream, &graph));
}

double launch_us(const Graph& graph, cudaStream_t stream, unsigned long long flags = 0) {
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph.get(), flags));
  check(cudaGraphUpload(executable, stream));
  const double taken = median_us(stream, [&] { check(cudaGraphLaunch(executable, stream)); });
  check(cudaGraphExecDestroy(executable));
  return taken;
}

void time_copy(cudaStream_t stream) {
  constexpr std::size_t kSize = std::size_t{1} << 28;
  constexpr std::size_t kBytes = kSize * sizeof(float);
  const auto from = device_random(kSize, 1);
  const auto to = device_zeros<float>(kSize);
  const double taken = median_us(
      stream, [&] { check(cudaMemcpyAsync(to.get(), from.get(), kBytes, cudaMemcpyDeviceToDevice, stream)); });
  report("copy_gb_per_s", 2e-3 * kBytes / taken);
}

void time_chain(cudaStream_t stream) {
  const auto a = device_zeros<float>(kCells);
  const auto b = device_zeros<float>(kCells);
  const auto chain = [&] {
    for (int step = 0; step < kSteps; step += 2) {
      relax<<<blocks_for(kCells), kBlock, 0, stream>>>(b.get(), a.get(), kCells);
      relax<<<blocks_for(kCells), kBlock, 0, stream>>>(a.get(), b.get(), kCells);
    }
  };
  report("stream_step_us", median_us(stream, chain) / kSteps);
  const Graph graph = make_graph();
  capture_into(graph.get(), stream, chain);
  report("graph_step_us", launch_us(graph, stream) / kSteps);
  require(read_back(a.get()) > 0.99F, "the chain relaxes to 1");
}

void time_while(cudaStream_t stream) {
  const auto a = device_zeros<float>(kCells);
  const Graph graph = make_graph();
  const cudaMemsetParams zeros = {.dst = a.get(), .elementSize = sizeof(float), .width = kCells, .height = 1};
  cudaGraphNode_t clear = nullptr;
  check(cudaGraphAddMemsetNode(&clear, graph.get(), nullptr, 0, &zeros));

  cudaGraphNodeParams loop = {.type = cudaGraphNodeTypeConditional};
  check(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph.get(), 1, cudaGraphCondAssignDefault));
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddNode(&node, graph.get(), &clear, nullptr, 1, &loop));
  capture_into(loop.conditional.phGraph_out[0], stream, [&] {
    add_one<<<blocks_for(kCells), kBlock, 0, stream>>>(a.get(), kCells);
    test_below<<<1, 1, 0, stream>>>(loop.conditional.handle, a.get(), kPasses);
  });
  const double taken = launch_us(graph, stream);
  require(read_back(a.get()) == kPasses, "the loop makes every pass");
  report("while_pass_us", taken / kPasses);
}

void time_tail_launch(cudaStream_t stream) {
  const auto count = device_zeros<int>(1);
  const Graph graph = make_graph();
  capture_into(graph.get(), stream, [&] { count_and_relaunch<<<1, 1, 0, stream>>>(count.get(), kPasses); });
  const double taken = launch_us(graph, stream, cudaGraphInstantiateFlagDeviceLaunch);
  require(read_back(count.get()) % kPasses == 0, "the graph relaunches itself every time");
  report("tail_launch_us", taken / kPasses);
}

}  // namespace

int main() {
  const Stream stream = make_stream();
  time_copy(stream.get());
  time_chain(stream.get());
  time_while(stream.get());
  time_tail_launch(stream.get());
}
