#include "algebra/eigenvalues.hpp"

#include <Eigen/Eigenvalues>

#include "algebra/least_squares.hpp"

namespace cldrf {
namespace {

struct Spectrum {
  Vector values;
  Matrix vectors;
};

// Of a symmetric matrix. Eigen's compute() does the same, but its blocked reflections take long to compile.
Spectrum spectrum_of(const Matrix& matrix) {
  const Index size = matrix.rows();
  const double scale = std::max(Vector::Map(matrix.data(), matrix.size()).lpNorm<Eigen::Infinity>(), 1.0);
  const Eigen::Tridiagonalization<Matrix> reduced(Matrix(matrix / scale));
  const Matrix& reflections = reduced.packedMatrix();
  const Vector factors = reduced.householderCoefficients();
  Eigen::SelfAdjointEigenSolver<Matrix> solver;
  solver.computeFromTridiagonal(reduced.diagonal(), reduced.subDiagonal());
  Spectrum spectrum{scale * solver.eigenvalues(), solver.eigenvectors()};
  for (Index k = size - 2; k >= 0; --k) {
    Vector normal = Vector::Map(&reflections(k + 1, k), size - k - 1);
    normal[0] = 1;
    for (Index j = 0; j < size; ++j) {
      auto column = Vector::Map(&spectrum.vectors(k + 1, j), normal.size());
      column -= factors[k] * normal.dot(column) * normal;
    }
  }
  return spectrum;
}

}  // namespace

Matrix at_least(const Matrix& matrix, const Matrix& floor) {
  if (Cholesky(matrix - floor).rank() == matrix.rows()) return matrix;
  const Matrix whitening = Cholesky(floor).whitening();
  const Spectrum spectrum = spectrum_of(product(product(whitening, matrix), whitening.transpose()));
  const Matrix directions = product(product(floor, whitening.transpose()), spectrum.vectors);
  return product(directions * spectrum.values.cwiseMax(1).asDiagonal(), directions.transpose());
}

}  // namespace cldrf
