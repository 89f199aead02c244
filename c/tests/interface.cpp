// Tests each function of the C interface, and its refusals. With WITH_CUDA it runs on a GPU.
#include <vicugna.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <limits>
#include <string>
#include <thread>

#include "../example/event.hpp"
#include "../example/framework.hpp"

#ifdef WITH_CUDA
#include <cuda.h>
#endif

#define EXPECT(condition)                                                                          \
  if (!(condition)) {                                                                              \
    std::fprintf(stderr, "line %d: %s; %s\n", __LINE__, #condition, vicugna_error_message());      \
    std::exit(1);                                                                                  \
  }

static bool is_ok(VicugnaOutcome outcome) { return outcome == VICUGNA_OUTCOME_OK; }

static bool is_refused(VicugnaOutcome outcome, const char* words) {
  const bool has_words = std::string(vicugna_error_message()).find(words) != std::string::npos;
  return outcome == VICUGNA_OUTCOME_WRONG_ARGUMENT && has_words;
}

// The same numbers behind one more, so that they are not aligned to 16 bytes.
template <class T>
static std::vector<T> padded(const std::vector<float>& values) {
  std::vector<T> all{0};
  all.insert(all.end(), values.begin(), values.end());
  return all;
}

template <class T, class Fit>
struct FitArrays {
  DeviceArray<T> charge, state, covariance, position, errors, out_state, out_covariance, chi2;
  DeviceArray<std::int64_t> offsets;
  DeviceArray<std::uint32_t> hits, status;
  Fit fit;

  FitArrays(const Stream& stream, const Event& event)
      : charge(stream, padded<T>(event.charge)),
        state(stream, padded<T>(event.state)),
        covariance(stream, padded<T>(event.covariance)),
        position(stream, padded<T>(event.hit_position)),
        errors(stream, padded<T>(event.hit_covariance)),
        out_state(stream, event.state.size() + 1),
        out_covariance(stream, event.covariance.size() + 1),
        chi2(stream, event.tracks()),
        offsets(stream, event.offsets),
        hits(stream, event.tracks()),
        status(stream, event.tracks()),
        fit{VICUGNA_SURFACES_DISKS, field, event.tracks(), event.hits(),
            charge.data() + 1, state.data() + 1, covariance.data() + 1, offsets.data(),
            position.data() + 1, errors.data() + 1,
            out_state.data() + 1, out_covariance.data() + 1, chi2.data(), hits.data(), status.data()} {}
};

static void fits_at_any_alignment_and_refusals(VicugnaQueue* queue, const Stream& stream) {
  Event event(100, 0);
  FitArrays<float, VicugnaFitF32> single(stream, event);
  FitArrays<double, VicugnaFitF64> twice(stream, event);
  EXPECT(is_ok(vicugna_fit_f32(queue, stream.handle(), &single.fit)));
  EXPECT(is_ok(vicugna_fit_f64(queue, stream.handle(), &twice.fit)));
  const auto rough = single.chi2.download();
  const auto exact = twice.chi2.download();
  EXPECT(is_ok(vicugna_queue_wait(queue)));
  EXPECT(single.hits.download() == std::vector<std::uint32_t>(100, disks));
  for (int i = 0; i < 100; ++i) EXPECT(exact[i] > 2 && std::abs(rough[i] - exact[i]) < 0.5);

  const auto changed = [&](auto change) {
    VicugnaFitF32 fit = single.fit;
    change(fit);
    const VicugnaOutcome outcome = vicugna_fit_f32(queue, stream.handle(), &fit);
    return is_ok(outcome) ? vicugna_queue_wait(queue) : outcome;
  };
  EXPECT(is_refused(changed([](auto& fit) { fit.charge = nullptr; }), "`charge`"));
  EXPECT(is_refused(changed([](auto& fit) { fit.out_chi2 = fit.out_state + 3; }), "overlap"));
  EXPECT(is_refused(changed([](auto& fit) { fit.hits -= 1; }), "`offsets` reaches 1000"));
  EXPECT(is_refused(changed([](auto& fit) { fit.charge = fit.state; }), "`charge` is neither"));
  EXPECT(is_refused(changed([](auto& fit) { fit.field = NAN; }), "`field`"));
  EXPECT(is_refused(vicugna_fit_f32(queue, stream.handle(), nullptr), "`arguments` is null"));
  EXPECT(is_refused(vicugna_fit_f32(nullptr, stream.handle(), &single.fit), "`queue` is null"));
#ifdef WITH_CUDA
  EXPECT(is_refused(changed([&](auto& fit) { fit.charge = event.charge.data(); }), "cannot reach"));
#endif
  EXPECT(is_ok(changed([](auto&) {})));
}

static void a_track_follows_its_helix(VicugnaQueue* queue, const Stream& stream) {
  DeviceArray<double> start(stream, {-1, 0, 0, 0, 1, 0, 1});
  DeviceArray<double> end(stream, 8);
  DeviceArray<std::uint32_t> status(stream, 1);
  VicugnaCourse course = vicugna_default_course();
  course.destination = VICUGNA_DESTINATION_RADIUS;
  course.distance = 500;
  course.field[2] = 2;
  const VicugnaPropagationF64 arguments{
      course, 1, start.data(), start.data() + 1, start.data() + 4, nullptr,
      end.data(), end.data() + 3, end.data() + 6, end.data() + 7, status.data(), nullptr};
  EXPECT(is_ok(vicugna_propagate_f64(queue, stream.handle(), &arguments)));
  EXPECT(std::abs(end.download()[1] - 74.948) < 1e-3 && status.download()[0] == 0);
  EXPECT(is_ok(vicugna_queue_wait(queue)));

  VicugnaFieldMap* map = nullptr;
  EXPECT(is_refused(vicugna_field_map_read("no-such-map.csv", &map), "no-such-map.csv") && !map);
}

static void a_hole_is_smoothed(VicugnaQueue* queue, const Stream& stream) {
  const double none = std::numeric_limits<double>::infinity();
  DeviceArray<std::int64_t> offsets(stream, {0, 4});
  DeviceArray<double> position(stream, {10, 1, 0, 20, 2, 0, 30, NAN, NAN, 40, 4, 0});
  DeviceArray<double> variance(stream, {1e-4, 1e-4, 1e-4, 1e-4, none, none, 1e-4, 1e-4});
  DeviceArray<double> state(stream, 20), covariance(stream, 60), chi2(stream, 1);
  DeviceArray<std::uint32_t> ndf(stream, 1), status(stream, 1);
  VicugnaTelescope telescope = vicugna_default_telescope();
  telescope.field[0] = 0;
  const VicugnaKalmanFit arguments{telescope, 1, 4, offsets.data(), position.data(), variance.data(),
                                   state.data(), covariance.data(), chi2.data(), ndf.data(), status.data()};
  EXPECT(is_ok(vicugna_kalman_fit(queue, stream.handle(), &arguments)));
  EXPECT(status.download()[0] == 0 && ndf.download()[0] == 2 && std::abs(state.download()[10] - 3) < 1e-4);
  EXPECT(is_ok(vicugna_queue_wait(queue)));
}

static void an_event_has_tracks_and_vertices(VicugnaQueue* queue, const Stream& stream) {
  VicugnaTracker* tracker;
  EXPECT(is_refused(vicugna_tracker_create(nullptr, "{\"zip\": 1}", false, &tracker), "`cuts`"));
  EXPECT(is_ok(vicugna_tracker_create(nullptr, nullptr, false, &tracker)));
  VicugnaPixels event;
  EXPECT(is_ok(vicugna_tracker_event(tracker, 0, &event)));
  DeviceArray pixels(stream, std::vector(event.pixels, event.pixels + 4 * event.count));
  VicugnaReconstruction found;
  EXPECT(is_ok(vicugna_tracker_reconstruct(tracker, queue, stream.handle(), pixels.data(), event.count, &found)));
  EXPECT(found.tracks > 300 && found.vertices > 20 && found.vertex_sum_pt2[0] >= found.vertex_sum_pt2[1]);
  EXPECT(found.hit_offsets[found.tracks] >= std::int64_t(4 * found.tracks) && found.pt[found.tracks - 1] > 0);
  vicugna_storage_destroy(found.storage);
  vicugna_storage_destroy(event.storage);
  vicugna_tracker_destroy(tracker);
}

static void a_whole_detector_has_long_tracks(VicugnaQueue* queue, const Stream& stream) {
  VicugnaFinder* finder;
  EXPECT(is_refused(vicugna_finder_create(nullptr, nullptr, 500, nullptr, &finder), "`field`"));
  EXPECT(is_ok(vicugna_finder_create(nullptr, nullptr, 0, nullptr, &finder)));
  VicugnaMeasurements event;
  EXPECT(is_ok(vicugna_finder_event(finder, 0, &event)));
  const std::size_t count = 1500;
  DeviceArray sensor(stream, std::vector(event.sensor, event.sensor + count));
  DeviceArray local(stream, std::vector(event.local, event.local + 2 * count));
  DeviceArray variance(stream, std::vector(event.variance, event.variance + 2 * count));
  VicugnaMeasurements on_device{count, sensor.data(), local.data(), variance.data(), nullptr};
  VicugnaTracks found;
  EXPECT(is_ok(vicugna_finder_reconstruct(finder, queue, stream.handle(), &on_device, &found)));
  EXPECT(found.tracks > 50 && found.vertex_tracks[0] > 30 && found.sigma_qop[found.tracks - 1] > 0);
  EXPECT(found.hit_offsets[found.tracks] >= std::int64_t(9 * found.tracks));
  vicugna_storage_destroy(found.storage);
  vicugna_storage_destroy(event.storage);
  vicugna_finder_destroy(finder);
}

#ifdef WITH_CUDA
// Holds a stream until it is opened, or for five seconds.
struct Gate {
  std::atomic<bool> is_open{false};
  std::atomic<bool> has_timed_out{false};

  static void hold(void* pointer) {
    Gate& gate = *static_cast<Gate*>(pointer);
    for (int i = 0; i < 5000 && !gate.is_open; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    gate.has_timed_out = !gate.is_open;
  }
};

static void the_stream_orders_the_work_and_the_host_does_not_wait(VicugnaQueue* queue, const Stream& stream) {
  Event event(100, 0);
  FitArrays<float, VicugnaFitF32> arrays(stream, event);
  // The charges are wrong until the stream has passed the gate, and the results are in pinned memory.
  DeviceArray<float> charge(stream, std::vector<float>(100, 0));
  float* pinned;
  check_cuda(cudaMallocHost(&pinned, 200 * sizeof(float)));
  arrays.fit.charge = charge.data();
  arrays.fit.out_chi2 = pinned;
  stream.synchronize();

  Gate gate;
  check_cuda(cudaLaunchHostFunc(stream.handle(), Gate::hold, &gate));
  stream.copy(charge.data(), arrays.charge.data() + 1, 100 * sizeof(float));
  EXPECT(is_ok(vicugna_fit_f32(queue, stream.handle(), &arrays.fit)));
  stream.copy(pinned + 100, arrays.hits.data(), 100 * sizeof(float));
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  gate.is_open = true;
  stream.synchronize();
  EXPECT(!gate.has_timed_out && pinned[99] > 2 && reinterpret_cast<std::uint32_t*>(pinned)[199] == disks);
  EXPECT(is_ok(vicugna_queue_wait(queue)));
  check_cuda(cudaFreeHost(pinned));
}

static void a_thread_keeps_its_context() {
  std::thread([] {
    VicugnaQueue* queue;
    EXPECT(is_ok(vicugna_queue_create("cuda", 0, &queue)) && is_ok(vicugna_queue_wait(queue)));
    vicugna_queue_destroy(queue);
    CUcontext context;
    EXPECT(cuCtxGetCurrent(&context) == CUDA_SUCCESS && context == nullptr);
  }).join();
}
#endif

int main() {
  VicugnaQueue* queue;
  EXPECT(is_refused(vicugna_queue_create("abacus", 0, &queue), "abacus"));
  EXPECT(is_ok(vicugna_queue_create(Stream::backend, 0, &queue)));
  Stream stream;
  fits_at_any_alignment_and_refusals(queue, stream);
#ifdef WITH_CUDA
  the_stream_orders_the_work_and_the_host_does_not_wait(queue, stream);
  a_thread_keeps_its_context();
#endif
  a_track_follows_its_helix(queue, stream);
  a_hole_is_smoothed(queue, stream);
  an_event_has_tracks_and_vertices(queue, stream);
  a_whole_detector_has_long_tracks(queue, stream);
  vicugna_queue_destroy(queue);
  std::printf("%s: the C interface works\n", Stream::backend);
}
