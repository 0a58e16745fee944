#include "routines/cuda/gemm.h"

#include <cublasLt.h>

#include <numeric>

#include "routines/cuda/cublas.h"

namespace mudarun::routines {
namespace {

cublasOperation_t operation_of(const Gemm::Matrix& matrix) { return matrix.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

// result = alpha * first @ second + beta * result
struct GemmCall : Gemm {
  GemmCall(const Gemm& gemm, const Routine::Operands& operands, const Routine::Numbers& numbers)
      : Gemm(gemm),
        first_data(operands[swapped ? 1 : 0].data),
        second_data(operands[swapped ? 0 : 1].data),
        result_data(operands[2].data),
        factor_type(data_type(operands[0].type)),
        result_type(data_type(operands[2].type)),
        sum_type(compute_type(operands[0].type)),
        alpha(coefficient(numbers[0], sum_type)),
        beta(coefficient(numbers[1], sum_type)) {}

  cublasComputeType_t compute() const { return sum_type == Type::F64 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F; }

  const void* first_data;
  const void* second_data;
  void* result_data;
  cudaDataType factor_type;
  cudaDataType result_type;
  Type sum_type;
  std::array<std::uint64_t, 2> alpha;
  std::array<std::uint64_t, 2> beta;
};

// One product through cuBLASLt, which says how much workspace its algorithm needs. cuBLAS splits a deep product along
// its depth only if it is offered the full workspace, though it then uses little of that. Unsplit, such a product takes
// up to twenty times as long.
class Matmul {
 public:
  Matmul(const GemmCall& call, const Cublas& cublas) : call_(call), cublas_(cublas) {
    cublasLtMatmulDesc_t made = nullptr;
    cublas.check(create_description(&made, call.compute(), data_type(call.sum_type)));
    description_ = {made, destroy_description};
    const auto describe = [&](cublasLtMatmulDescAttributes_t which, cublasOperation_t operation) {
      cublas.check(set_description(made, which, &operation, sizeof operation));
    };
    describe(CUBLASLT_MATMUL_DESC_TRANSA, operation_of(call.first));
    describe(CUBLASLT_MATMUL_DESC_TRANSB, operation_of(call.second));
  }

  // Gives whether cuBLASLt has an algorithm.
  bool prepare(DeviceServices& services) {
    const std::size_t most = cublas_.largest_workspace();
    const bool found =
        (choose_algorithm(Cublas::kFullWorkspaceBytes) && choice_.workspaceSize <= most) || choose_algorithm(most);
    if (found) cublas_.take_workspace(services, choice_.workspaceSize);
    return found;
  }

  void operator()(void* stream) const {
    cublas_.check(multiply(handle(), description_.get(), &call_.alpha, call_.first_data, first_.get(),
                           call_.second_data, second_.get(), &call_.beta, call_.result_data, result_.get(),
                           call_.result_data, result_.get(), &choice_.algo, cublas_.workspace(), choice_.workspaceSize,
                           as_stream(stream)));
  }

 private:
  using Layout = std::shared_ptr<cublasLtMatrixLayoutOpaque_t>;

  bool choose_algorithm(std::uint64_t workspace_bytes) {
    cublasLtMatmulPreference_t wishes = nullptr;
    cublas_.check(create_wishes(&wishes));
    const std::shared_ptr<void> owner(wishes, destroy_wishes);
    const auto wish = [&](cublasLtMatmulPreferenceAttributes_t which, auto value) {
      cublas_.check(set_wish(wishes, which, &value, sizeof value));
    };
    wish(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment_of(call_.first_data));
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment_of(call_.second_data));
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment_of(call_.result_data));
    wish(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment_of(call_.result_data));
    // Partial sums must not be rounded to 16 bits.
    if (call_.result_type != data_type(call_.sum_type))
      wish(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    int found = 0;
    const cublasStatus_t status = choose(handle(), description_.get(), first_.get(), second_.get(), result_.get(),
                                         result_.get(), wishes, 1, &choice_, &found);
    return status == CUBLAS_STATUS_SUCCESS && found > 0;
  }

  static std::uint32_t alignment_of(const void* address) {
    return static_cast<std::uint32_t>(std::gcd(reinterpret_cast<std::uintptr_t>(address), std::uintptr_t{256}));
  }

  // A handle of cuBLAS holds one of cuBLASLt, and may stand for it.
  cublasLtHandle_t handle() const { return reinterpret_cast<cublasLtHandle_t>(cublas_.handle()); }

  Layout layout_of(const Gemm::Matrix& matrix, cudaDataType type, std::uint64_t rows, std::uint64_t columns) const {
    if (matrix.transposed) std::swap(rows, columns);
    cublasLtMatrixLayout_t layout = nullptr;
    cublas_.check(create_layout(&layout, type, rows, columns, matrix.leading));
    return {layout, destroy_layout};
  }

  GemmCall call_;
  Cublas cublas_;
  const ToolkitLibrary& library = cublas_.library();
  MUDARUN_IMPORT(create_description, cublasLtMatmulDescCreate);
  MUDARUN_IMPORT(destroy_description, cublasLtMatmulDescDestroy);
  MUDARUN_IMPORT(set_description, cublasLtMatmulDescSetAttribute);
  MUDARUN_IMPORT(create_layout, cublasLtMatrixLayoutCreate);
  MUDARUN_IMPORT(destroy_layout, cublasLtMatrixLayoutDestroy);
  MUDARUN_IMPORT(create_wishes, cublasLtMatmulPreferenceCreate);
  MUDARUN_IMPORT(destroy_wishes, cublasLtMatmulPreferenceDestroy);
  MUDARUN_IMPORT(set_wish, cublasLtMatmulPreferenceSetAttribute);
  MUDARUN_IMPORT(choose, cublasLtMatmulAlgoGetHeuristic);
  MUDARUN_IMPORT(multiply, cublasLtMatmul);
  std::shared_ptr<cublasLtMatmulDescOpaque_t> description_;
  Layout first_ = layout_of(call_.first, call_.factor_type, call_.m, call_.k);
  Layout second_ = layout_of(call_.second, call_.factor_type, call_.k, call_.n);
  Layout result_ = layout_of(call_.result, call_.result_type, call_.m, call_.n);
  cublasLtMatmulHeuristicResult_t choice_{};
};

Routine::Enqueue as_batch(const GemmCall& call, const Cublas& cublas) {
  const ToolkitLibrary& library = cublas.library();
  MUDARUN_IMPORT(multiply, cublasGemmStridedBatchedEx_64);
  return [=](void* stream) {
    cublas.check(multiply(cublas.on(stream), operation_of(call.first), operation_of(call.second), call.m, call.n,
                          call.k, &call.alpha, call.first_data, call.factor_type, call.first.leading,
                          call.first.batch_stride, call.second_data, call.factor_type, call.second.leading,
                          call.second.batch_stride, &call.beta, call.result_data, call.result_type, call.result.leading,
                          call.result.batch_stride, call.batch, call.compute(), CUBLAS_GEMM_DEFAULT));
  };
}

}  // namespace

Routine::Enqueue gemm_by_cublas(const Gemm& gemm, const Routine::Operands& operands, const Routine::Numbers& numbers,
                                DeviceServices& services) {
  const GemmCall call(gemm, operands, numbers);
  if (gemm.batch == 1) {
    if (Matmul matmul(call, Cublas(services)); matmul.prepare(services)) return matmul;
  }
  return as_batch(call,
                  Cublas(services, static_cast<double>(gemm.batch * gemm.m * gemm.n) * static_cast<double>(gemm.k)));
}

}  // namespace mudarun::routines
