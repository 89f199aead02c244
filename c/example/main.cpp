// A module as a framework has it. On its own stream and memory, it aligns hits with a kernel of its
// own, which is written in Rust, and then fits tracks with Vicugna's.
#include <vicugna.h>

#include <cstdio>
#include <memory>
#include <numeric>

#include "event.hpp"
#include "framework.hpp"
#include "kernel/alignment.h"

constexpr float misalignment = 0.1f;

void check(VicugnaOutcome outcome) {
  if (outcome != VICUGNA_OUTCOME_OK) throw std::runtime_error(vicugna_error_message());
}

void check_alignment(bool has_succeeded) {
  if (!has_succeeded) throw std::runtime_error("the alignment has failed");
}

class TrackModule {
 public:
  TrackModule() {
    VicugnaQueue* queue;
    check(vicugna_queue_create(Stream::backend, 0, &queue));
    queue_.reset(queue);
    alignment_.reset(alignment_create(Stream::backend, 0));
    check_alignment(alignment_ != nullptr);
  }

  // Gives each track's chi2. The host waits only once, when it reads them.
  std::vector<float> produce(const Event& event) {
    DeviceArray charge(stream_, event.charge);
    DeviceArray state(stream_, event.state);
    DeviceArray covariance(stream_, event.covariance);
    DeviceArray offsets(stream_, event.offsets);
    DeviceArray hit_position(stream_, event.hit_position);
    DeviceArray hit_covariance(stream_, event.hit_covariance);
    DeviceArray<float> fitted_state(stream_, event.state.size());
    DeviceArray<float> fitted_covariance(stream_, event.covariance.size());
    DeviceArray<float> chi2(stream_, event.tracks());
    DeviceArray<std::uint32_t> used_hits(stream_, event.tracks());
    DeviceArray<std::uint32_t> status(stream_, event.tracks());

    const float correction[3] = {-misalignment, 0, 0};
    check_alignment(alignment_shift(alignment_.get(), stream_.handle(), correction, hit_position.data(), event.hits()));

    VicugnaFitF32 fit{};
    fit.surfaces = VICUGNA_SURFACES_DISKS;
    fit.field = field;
    fit.tracks = event.tracks();
    fit.hits = event.hits();
    fit.charge = charge.data();
    fit.state = state.data();
    fit.covariance = covariance.data();
    fit.offsets = offsets.data();
    fit.hit_position = hit_position.data();
    fit.hit_covariance = hit_covariance.data();
    fit.out_state = fitted_state.data();
    fit.out_covariance = fitted_covariance.data();
    fit.out_chi2 = chi2.data();
    fit.out_hits = used_hits.data();
    fit.out_status = status.data();
    check(vicugna_fit_f32(queue_.get(), stream_.handle(), &fit));

    std::vector<float> results = chi2.download();
    // The stream is done, so these only report any failure.
    check_alignment(alignment_wait(alignment_.get()));
    check(vicugna_queue_wait(queue_.get()));
    return results;
  }

 private:
  Stream stream_;
  std::unique_ptr<VicugnaQueue, decltype(&vicugna_queue_destroy)> queue_{nullptr, vicugna_queue_destroy};
  std::unique_ptr<Alignment, decltype(&alignment_destroy)> alignment_{nullptr, alignment_destroy};
};

int main() try {
  TrackModule module;
  for (std::size_t tracks : {2000, 3001}) {
    const std::vector<float> chi2 = module.produce(Event(tracks, misalignment));
    const double mean = std::accumulate(chi2.begin(), chi2.end(), 0.0) / (tracks * 2 * disks);
    std::printf("%s: %zu tracks have chi2/ndf = %.3f\n", Stream::backend, tracks, mean);
    if (!(std::abs(mean - 1) < 0.05)) throw std::runtime_error("that is too far from 1");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "track_module: %s\n", error.what());
  return 1;
}
