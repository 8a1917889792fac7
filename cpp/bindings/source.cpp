#include "bindings/source.hpp"

#include "base/lists.hpp"
#include "bindings/call.hpp"
#include "bindings/passes.hpp"
#include "bindings/records.hpp"
#include "bindings/table.hpp"

namespace cldrf::bindings {
namespace {

namespace py = pybind11;

// Each unit lies whole in one partition, so a pass by unit needs nothing more.
class RemoteSource final : public Source {
 public:
  RemoteSource(py::handle remote, bool in_units)
      : remote_(remote), count_(remote.attr("rows").cast<Index>()), in_units_(in_units) {}

  Index count() const override { return count_; }

  Sums sum(const Pass& pass, const Scaling& scaling) override {
    const Held held;
    return remote_.attr("sum")(*described(pass), scaling).cast<Sums>();
  }

  bool in_units() const override { return in_units_; }

  Table pick(const Indices& positions) override {
    const Held held;
    const py::object picked = remote_.attr("pick")(positions, in_units_);
    const Table view = view_of(picked);
    return gather(view, up_to(view.rows));
  }

  bool in_memory() const override { return false; }

  // Each job gets a thread, but only one runs at a time, so they can share a Runtime.
  void side_by_side(const std::vector<std::function<void()>>& jobs) override {
    const Held held;
    py::list calls;
    for (const auto& job : jobs)
      calls.append(py::cpp_function([&job] { job(); }, py::call_guard<py::gil_scoped_release>()));
    remote_.attr("side_by_side")(calls);
  }

 private:
  py::handle remote_;
  Index count_;
  bool in_units_;
};

}  // namespace

Table columns_like(py::handle rows) { return view_of(py::getattr(rows, "no_rows", rows)); }

std::unique_ptr<Source> source_of(py::handle rows, Runtime& runtime) {
  const Held held;
  auto local = std::make_unique<LocalSource>(columns_like(rows), runtime);
  if (py::hasattr(rows, "pick")) return std::make_unique<RemoteSource>(rows, local->in_units());
  return local;
}

}  // namespace cldrf::bindings
