#include "bindings/source.hpp"

#include "base/lists.hpp"
#include "bindings/passes.hpp"
#include "bindings/records.hpp"
#include "bindings/table.hpp"

namespace cldrf::bindings {
namespace {

namespace py = pybind11;

class RemoteSource final : public Source {
 public:
  explicit RemoteSource(py::handle remote) : remote_(remote), count_(remote.attr("rows").cast<Index>()) {}

  Index count() const override { return count_; }

  Sums sum(const Pass& pass, const Scaling& scaling) override {
    if (pass.by_unit()) throw std::logic_error("a unit's rows may lie in several partitions");
    const py::gil_scoped_acquire held;
    return remote_.attr("sum")(*described(pass), scaling).cast<Sums>();
  }

  bool in_units() const override { return false; }

  Table pick(const Indices& positions) override {
    const py::gil_scoped_acquire held;
    const py::object picked = remote_.attr("pick")(positions);
    const Table view = view_of(picked);
    return gather(view, up_to(view.rows));
  }

 private:
  py::handle remote_;
  Index count_;
};

}  // namespace

std::unique_ptr<Source> source_of(py::handle rows, Runtime& runtime) {
  const py::gil_scoped_acquire held;
  if (py::hasattr(rows, "pick")) return std::make_unique<RemoteSource>(rows);
  return std::make_unique<LocalSource>(view_of(rows), runtime);
}

}  // namespace cldrf::bindings
