#pragma once
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "inercia/base/watch.hpp"

namespace inercia {
using PlanePoint = std::array<double, 2>;

/// Positions of the corners of the convex hull of distinct, sorted points, anticlockwise (Andrew 1979).
[[nodiscard]] inline std::vector<Index> hull_corners(
    const std::vector<std::pair<PlanePoint, Count>>& points) {
  const Index size = std::ssize(points);
  if (size == 1) return {0};
  std::vector<Index> corners;
  const auto extend = [&](Index next, std::size_t fixed) {
    while (corners.size() > fixed) {
      const PlanePoint& a = points[corners[corners.size() - 2]].first;
      const PlanePoint& b = points[corners.back()].first;
      const PlanePoint& c = points[next].first;
      if ((b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0])) break;
      corners.pop_back();
    }
    corners.push_back(next);
  };
  for (Index i = 0; i < size; ++i) extend(i, 1);
  const std::size_t lower = corners.size();
  for (Index i = size - 2; i >= 0; --i) extend(i, lower);
  corners.pop_back();
  return corners;
}

/// Removes the hull's corners, layer after layer, and stops before less than `share` of the points would be
/// left. Returns the last hull and the share that it holds. Equal points leave together. Needs finite points.
[[nodiscard]] inline std::pair<Matrix, double> peeled_hull(MatrixView cloud, double share, Pacer& pacer) {
  std::vector<PlanePoint> sorted(cloud.rows());
  for (Index i = 0; i < cloud.rows(); ++i) sorted[i] = {cloud(i, 0), cloud(i, 1)};
  std::ranges::sort(sorted);
  std::vector<std::pair<PlanePoint, Count>> points;
  for (const PlanePoint& point : sorted) {
    if (points.empty() || points.back().first != point) points.emplace_back(point, 0);
    ++points.back().second;
  }
  for (Count held = cloud.rows();;) {
    const std::vector<Index> corners = hull_corners(points);
    Count inside = held;
    for (const Index corner : corners) inside -= std::exchange(points[corner].second, 0);
    if (inside < share * cloud.rows()) {
      Matrix hull(corners.size(), 2);
      for (Index i = 0; i < hull.rows(); ++i)
        hull.row(i) << points[corners[i]].first[0], points[corners[i]].first[1];
      return {hull, static_cast<double>(held) / cloud.rows()};
    }
    held = inside;
    std::erase_if(points, [](const auto& point) { return point.second == 0; });
    pacer.spend(16 * std::ssize(points));
  }
}
}  // namespace inercia
