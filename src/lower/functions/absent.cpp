#include "lower/functions/absent.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

#include "base/text.h"

namespace mudarun {
namespace {

struct Absence {
  std::string_view names;  // with spaces between; "random." stands for all that start so, ".reduce" for all that end so
  std::string_view advice;
};

constexpr Absence kFunctions[] = {
    {"nonzero flatnonzero argwhere extract compress trim_zeros",
     "the shape of its result depends on the data; where(mask, a, b) keeps the shape, and the 'select' kernel packs"},
    {"unique unique_values unique_counts unique_inverse unique_all union1d intersect1d setdiff1d setxor1d",
     "the shape of its result depends on the data; sort, and then mark changes with where or pack them with the "
     "'select' kernel"},
    {"random. rand randn randint default_rng seed shuffle permutation choice",
     "use uniform(seed, n) or normal(seed, n); argsort(uniform(seed, n)) is a permutation"},
    {"mgrid ogrid fromfunction fromiter ndindex ndenumerate", "use meshgrid(x, y, indexing=\"ij\") or indices(shape)"},
    {"r_ c_ block bmat insert delete row_stack", "join slices with concatenate"},
    {"dsplit", "use split(x, n, axis=2)"},
    {"resize", "use tile and a slice, or the script's 'resize' step"},
    {"rollaxis", "use moveaxis"},
    {"view frombuffer packbits unpackbits byteswap", "astype converts values, and >> and & take bits apart"},
    {"asfortranarray asanyarray asmatrix matrix require", "every array is row-major; use array"},
    {"put put_along_axis ravel_multi_index", "index with arrays, as in x[i, j] = values"},
    {"place putmask", "assign: x[mask] = value, or x[...] = where(mask, values, x)"},
    {"choose piecewise", "use select or where"},
    {"isin in1d", "use any(x[..., None] == values, axis=-1), or searchsorted"},
    {"partition argpartition lexsort sort_complex", "use sort or argsort"},
    {"nanmedian nanpercentile nanquantile", "sort puts NaN last, and count_nonzero(~isnan(x)) counts the rest"},
    {"histogram2d histogramdd histogram_bin_edges", "use histogram, or add.at(counts, (i, j), 1)"},
    {".reduceat", "use bincount with weights, or differences of cumsum"},
    {".reduce", "add, multiply, minimum, maximum, logical_and and logical_or have it, and .accumulate ends with it"},
    {".accumulate", "add, multiply, minimum, maximum, fmin, fmax and the logical and bitwise functions have it"},
    {"s_ index_exp slice", "write the slice between the brackets"},
    {"result_type promote_types common_type", "use the dtype of a formula, as in (a + b).dtype"},
    {"broadcast broadcast_shapes", "use broadcast_arrays, or the shape of a formula"},
    {"eigenvalues eigenvectors U S Vh logabsdet", "take the results apart, as in values, vectors = eigh(a)"},
    {"poly poly1d polyadd polysub polymul polydiv polyder polyint polynomial.",
     "polyval evaluates coefficients, and convolve multiplies them"},
    {"emath.", "convert to a complex type first, as in sqrt(c128(x))"},
    {"product", "NumPy 2 calls it prod"},
    {"alltrue sometrue", "use all or any"},
    {"add.at subtract.at multiply.at minimum.at maximum.at copyto fill",
     "it gives no value, so it stands on a line of its own"},
    {"ediff1d", "use diff"},
    {"trapz", "NumPy 2 calls it trapezoid"},
    {"unwrap", "subtract the cumsum of round(diff(x) / (2 * pi)) * 2 * pi"},
    {"triu_indices tril_indices triu_indices_from tril_indices_from mask_indices",
     "use triu or tril, or a mask from tri or eye"},
    {"vander", "use x[:, None] ** arange(n)"},
    {"hanning hamming blackman bartlett kaiser", "write the window as a formula of arange(n)"},
    {"i0 gamma gammaln erfinv expit logit softmax logsumexp", "write it as a formula in the file's 'functions'"},
    {"polyfit lstsq tensorsolve tensorinv lu lu_factor lu_solve cho_solve cho_factor", "use solve, cholesky or svd"},
    {"qr", "use cholesky(a.T @ a) for R, or svd"},
    {"eig eigvals roots expm", "eigh takes a symmetric or Hermitian matrix"},
    {"matrix_rank cond matrix_norm", "use norm, or the singular values of svd"},
    {"multi_dot", "chain the products with @"},
    {"dct idct dst idst", "use rfft and irfft"},
    {"convolve2d fftconvolve oaconvolve correlate2d", "convolve takes any number of axes"},
    {"lib. stride_tricks. sliding_window_view as_strided", "add slices, or use convolve"},
    {"ma.", "use where, or the keyword 'where' of a reduction"},
    {"vectorize apply_along_axis apply_over_axes frompyfunc",
     "an entry of the file's 'functions' works on whole arrays"},
    {"load loadtxt genfromtxt fromfile save savez savez_compressed savetxt tofile",
     "buffers and nodes have 'load' and 'save'"},
    {"tolist print", "the 'print' node shows values"},
    {"testing.", "use 'expect' or an 'assert' node"},
    {"finfo iinfo finfo. iinfo.", "finfo(type) has .eps, .tiny, .min and .max, and iinfo(type) has .min and .max"},
    {"real_if_close", "use real"},
    {"array_equiv", "use all(a == b)"},
    {"nbytes itemsize strides flat", "use size, shape or ravel"},
};

constexpr Absence kKeywords[] = {
    {"out overwrite_input overwrite_a overwrite_b", "assign the result instead"},
    {"where", "use where(mask, a, b) instead"},
    {"dtype", "convert with astype instead"},
    {"order subok like device casting copy", "every array is a row-major copy, so leave it out"},
    {"keepdims", "put the axis back with expand_dims or [:, None] instead"},
    {"axis axes", "bring the axis into place with moveaxis instead"},
    {"mean returned", "compute that apart"},
    {"period", "reduce the points with % first"},
    {"method", "leave it out"},
    {"newshape", "NumPy 2 calls it 'shape'"},
};

std::optional<std::string_view> advice_on(std::string_view name, std::span<const Absence> absences) {
  for (const Absence& absence : absences) {
    for (const std::string& word : split(absence.names, ' ')) {
      const bool fits = word.ends_with('.')     ? name.starts_with(word)
                        : word.starts_with('.') ? name.ends_with(word)
                                                : name == word;
      if (fits) return absence.advice;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> explain_absent_function(std::string_view name) {
  const std::optional<std::string_view> advice = advice_on(name, kFunctions);
  return advice ? std::optional(fmt::format("formulas lack NumPy's {}: {}", quote(name), *advice)) : std::nullopt;
}

std::optional<std::string> explain_absent_keyword(std::string_view name) {
  const std::optional<std::string_view> advice = advice_on(name, kKeywords);
  return advice ? std::optional(fmt::format("formulas lack NumPy's keyword {} here: {}", quote(name), *advice))
                : std::nullopt;
}

}  // namespace mudarun
