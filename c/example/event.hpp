// Simulated tracks through disks, in cm, GeV and tesla.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

constexpr double field = 3.8;
constexpr int disks = 10;

struct Event {
  std::vector<float> charge, state, covariance, hit_position, hit_covariance;
  std::vector<std::int64_t> offsets{0};

  // Tracks from the origin. All their hits are off by `misalignment` along x.
  Event(std::size_t tracks, float misalignment) {
    constexpr float seed_errors[6] = {0.01f, 0.01f, 0.01f, 0.01f, 0.001f, 0.001f};
    constexpr float hit_error = 0.003f;
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    std::uniform_real_distribution<float> uniform;

    for (std::size_t track = 0; track < tracks; ++track) {
      const float q = track % 2 ? 1 : -1;
      const float ipt = 0.1f + 0.9f * uniform(random);
      const float phi = 6 * uniform(random) - 3;
      const float theta = 0.2f + 0.4f * uniform(random);
      const float truth[6] = {0, 0, 0, ipt, phi, theta};
      charge.push_back(q);
      for (int i = 0; i < 6; ++i) {
        state.push_back(truth[i] + seed_errors[i] * normal(random));
        covariance.insert(covariance.end(), i, 0.0f);
        covariance.push_back(seed_errors[i] * seed_errors[i]);
      }

      const double curvature = -q * 0.00299792458 * field * ipt;
      for (int disk = 1; disk <= disks; ++disk) {
        const float z = 20.0f * disk;
        const double end = phi + curvature * z * std::tan(theta);
        const float x = (std::sin(end) - std::sin(double(phi))) / curvature + hit_error * normal(random);
        const float y = (std::cos(double(phi)) - std::cos(end)) / curvature + hit_error * normal(random);
        hit_position.insert(hit_position.end(), {x + misalignment, y, z});
        hit_covariance.insert(hit_covariance.end(), {hit_error * hit_error, 0, hit_error * hit_error, 0, 0, 0});
      }
      offsets.push_back(offsets.back() + disks);
    }
  }

  std::size_t tracks() const { return charge.size(); }
  std::size_t hits() const { return offsets.back(); }
};
