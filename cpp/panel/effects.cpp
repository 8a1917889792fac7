#include "panel/effects.hpp"

#include "algebra/conjugate_gradients.hpp"
#include "algebra/dense.hpp"

namespace cldrf::panel {
namespace {

constexpr double kEffectTolerance = 1e-6;  // of the right side

// The right side, and about the diagonal.
Matrix normal_equations(const Panel& panel, const Precision& precision, const Vector& values, Index levels) {
  Matrix sides(levels, 2);
  sides.col(0) = panel.by_level(precision(values), levels);
  sides.col(1) = panel.by_level(precision.weights().cwiseProduct(panel.seen.matrix()), levels);
  return sides;
}

Vector solved(const Matrix& sides, const std::function<Vector(const Vector&)>& matrix_times) {
  const Vector right = sides.col(0), inverse = (sides.col(1).array() + 1e-100).inverse();
  // The floor stops at rounding error, where the values lie in the nested effect.
  const double tolerance = std::max(kEffectTolerance * right.cwiseAbs().maxCoeff(), 1e-12 * sides.col(1).maxCoeff());
  return conjugate_gradients(
      matrix_times, [&](const Vector& left) -> Vector { return inverse.cwiseProduct(left); }, right, tolerance);
}

}  // namespace

Vector crossed_effects(const Panel& panel, const Precision& precision, const Vector& values) {
  const Index levels = panel.levels();
  if (levels == 0) return {};
  return solved(normal_equations(panel, precision, values, levels),
                [&](const Vector& effects) { return panel.by_level(precision(panel.by_row(effects)), levels); });
}

Vector crossed_effects(const Panel& panel, const UnitDesign& design) {
  if (panel.crossed.empty()) return {};
  const Vector residual = times(panel.columns, to_residual(design.pilot));
  return crossed_effects(panel, {panel, design.variation, residual}, residual);
}

Vector crossed_effects(const Rows& rows, const UnitDesign& design) {
  UnitEffectPass pass;
  pass.design = design;
  return solved(rows.sum(pass)[0].transpose(), [&](const Vector& effects) -> Vector {
    pass.effects = effects;
    return rows.sum(pass)[0].transpose();
  });
}

Sums UnitEffectPass::sum(Blocks& blocks) const {
  const Panel panel(blocks, design);
  const Vector residual = times(panel.columns, to_residual(design.pilot));
  const Precision precision(panel, design.variation, residual);
  if (effects.size() == 0) return {normal_equations(panel, precision, residual, panel.levels()).transpose()};
  return {panel.by_level(precision(panel.by_row(effects)), panel.levels()).transpose()};
}

}  // namespace cldrf::panel
