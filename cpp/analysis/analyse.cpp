#include "analysis/analyse.hpp"

#include "analysis/prepare.hpp"
#include "base/sort.hpp"
#include "membership/unit_counts.hpp"
#include "pipeline/stages.hpp"

namespace cldrf {
namespace {

Clustering clustering_of(const Study& study, const Options& options) {
  return Registered<Clusterer>::all().at(options.clusterer)(study, options);
}

void sort_by_mean_outcome(Assignment& assignment, std::vector<ClusterMoments>& all_moments) {
  Indices order = up_to(count_of(all_moments));
  sort_by(order, [&](Index c) { return all_moments[c].size.mean_outcome; });
  for (Index& cluster : assignment.cluster_of) cluster = place_of(cluster, order);
  sort_by(all_moments, [](const ClusterMoments& moments) { return moments.size.mean_outcome; });
}

Clusters numbered_clusters(const Study& study, const Options& options, const Clustering& clustering) {
  Clusters clusters{clustering.assignment};
  clusters.moments = cluster_moments(study.rows, clusters.assignment, Histogram::like(study.sample.column(kDose)));
  if (!clustering.numbered) sort_by_mean_outcome(clusters.assignment, clusters.moments);
  const Index count = count_of(clusters.moments);
  if (study.sample.table.id(kPanelUnit)) {
    const Vector units = unit_counts(study.rows, clusters.assignment);
    for (Index c = 0; c < count; ++c) clusters.moments[c].size.units = units[c];
  }
  clusters.names.assign(count, count == 1 ? "the data" : "one of the " + std::to_string(count) + " clusters");
  for (Index group = 0; group < count_of(options.groups); ++group)
    clusters.names[clustering.numbered ? group : clusters.assignment.cluster_of[group]] =
        "group " + options.groups[group];
  return clusters;
}

void require_finite(const Summary& summary) {
  const auto is_finite = [](const Cluster& cluster) { return cluster.curve.coefficients.allFinite(); };
  if (std::ranges::all_of(summary.clusters, is_finite) &&
      std::ranges::all_of(summary.covariance.curves, [](const Matrix& part) { return part.allFinite(); }))
    return;
  throw InputError(
      "The curves cannot be computed, as a column has values so far from its others that their differences are lost "
      "in rounding. Correct those values, or transform the column.");
}

Summary with_curves(const Study& study, const Options& options, Clustering clustering, bool with_intervals) {
  Summary summary{std::move(clustering), study.rows.scaling};

  study.sample.runtime.announce("Fitting the curves");
  const Clusters clusters = numbered_clusters(study, options, summary);
  const auto estimates = Registered<CurveEstimator>::all().at(options.estimator)(study, options, clusters);
  summary.assignment = clusters.assignment;
  for (const Estimate& one : estimates) summary.clusters.push_back(one.cluster);

  study.sample.runtime.announce("Computing the intervals");
  if (with_intervals)
    summary.covariance = covariance_of(study.rows, summary.assignment, estimates, clusters.names,
                                       sampling_of(study.rows, study.sample.table));
  require_finite(summary);
  return summary;
}

// Absent if these rows can give no curve, which is no reason to refuse the fit that was asked for.
std::optional<Division> division_by(const Assignment& assignment, const Study& study, Options options) {
  options.groups.clear();
  try {
    Summary summary = with_curves(study, options, {assignment}, true);
    return Division{std::move(summary.clusters), std::move(summary.covariance)};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Summary estimate(const Study& study, const Options& options, bool with_intervals) {
  return with_curves(study, options, clustering_of(study, options), with_intervals);
}

Summary analyse(Source& source, const Options& options, Runtime& runtime) {
  runtime.announce("Reading the rows");
  Table drawn = draw_rows(source, options.seed);
  const Table sample = subsample_of(drawn);
  const Scaling scaling = options.earlier ? options.earlier->scaling : prepare(source, sample, runtime);
  Study study{{source, scaling}, {sample, scaling, runtime}};
  if (sample.rows < drawn.rows && drawn.rows < source.count()) study.pilot.emplace(rows_of(drawn, scaling, runtime));
  drawn = {};
  if (!options.modifiers.empty()) return estimate(study, options, true);  // only its slopes are wanted

  const Clustering clustering = clustering_of(study, options);
  Summary summary;
  std::optional<Division> pooled, levels;
  std::vector<std::function<void()>> jobs{[&] { summary = with_curves(study, options, clustering, true); }};
  // Among many rows the pooled curve can cost more than all the rest. Rows in memory are still there when it is needed.
  const bool can_wait = study.sampled() && source.in_memory();
  if (clustering.assignment.clusters() > 1 && !can_wait)
    jobs.push_back([&] { pooled = division_by({}, study, options); });
  if (clustering.by_level) jobs.push_back([&] { levels = division_by(*clustering.by_level, study, options); });
  source.side_by_side(jobs);
  summary.pooled = std::move(pooled), summary.levels = std::move(levels);
  return summary;
}

}  // namespace cldrf
