// The C interface of Vicugna, which docs/cpp.md explains.
// cbindgen writes this file from c/src: run `VICUGNA_WRITE_HEADER=1 cargo test -p vicugna-c`.

#ifndef VICUGNA_H
#define VICUGNA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended. Unless it is OK, `vicugna_error_message` says why.
typedef enum VicugnaOutcome {
  VICUGNA_OUTCOME_OK,
  // An argument is wrong, or has a wrong value.
  VICUGNA_OUTCOME_WRONG_ARGUMENT,
  // Anything else, such as a missing driver or a lack of memory.
  VICUGNA_OUTCOME_FAILED,
} VicugnaOutcome;

// The surfaces on which hits lie.
typedef enum VicugnaSurfaces {
  // Each lies on a disk at its own z, as in p2z.
  VICUGNA_SURFACES_DISKS,
  // Each lies on a cylinder of its own radius, as in p2r.
  VICUGNA_SURFACES_CYLINDERS,
} VicugnaSurfaces;

// Where tracks stop.
typedef enum VicugnaDestination {
  // After a path, which is negative to go backward.
  VICUGNA_DESTINATION_PATH,
  // At the cylinder of a radius about the z axis.
  VICUGNA_DESTINATION_RADIUS,
  // At the plane of a z.
  VICUGNA_DESTINATION_Z,
} VicugnaDestination;

// A map of a field that is symmetric around the z axis.
typedef struct VicugnaFieldMap VicugnaFieldMap;

// A whole detector with its field and its cuts. Any number of threads can use it at once.
typedef struct VicugnaFinder VicugnaFinder;

// A sequence of work on one device. Use one for each of your streams.
typedef struct VicugnaQueue VicugnaQueue;

// The host memory of a result, until `vicugna_storage_destroy`.
typedef struct VicugnaStorage VicugnaStorage;

// A pixel detector with its cuts. Any number of threads can use it at once.
typedef struct VicugnaTracker VicugnaTracker;

// The hits of an event. Lengths are in mm.
typedef struct VicugnaMeasurements {
  size_t count;
  // Each one's sensor, counted from 0 among the rows of `detectors.csv` that are sensors.
  const int32_t *sensor;
  // For each, its two coordinates on that sensor.
  const float *local;
  // For each, their two variances. That of a coordinate which is not measured is 0.
  const float *variance;
  // Only `vicugna_finder_event` sets it, and nothing reads it.
  struct VicugnaStorage *storage;
} VicugnaMeasurements;

// The tracks and vertices of an event, in columns in host memory. Parameters are at the perigee, and lengths in mm.
typedef struct VicugnaTracks {
  size_t tracks;
  const float *q;
  const float *pt;
  const float *eta;
  const float *phi;
  const float *d0;
  const float *z0;
  // In all, for `ndf` degrees of freedom.
  const float *chi2;
  const float *sigma_d0;
  const float *sigma_z0;
  const float *sigma_phi;
  const float *sigma_theta;
  const float *sigma_qop;
  const int32_t *ndf;
  const int32_t *holes;
  // Each track's vertex, or -1.
  const int32_t *vertex;
  // Where each track's hits start, and where the last one's end.
  const int64_t *hit_offsets;
  // For each hit, from the inside out, the index of its measurement.
  const int64_t *hit_row;
  // Their number. The first has the largest sum of pT squared.
  size_t vertices;
  const float *vertex_z;
  const float *vertex_sigma_z;
  const float *vertex_chi2;
  const float *vertex_sum_pt2;
  const int32_t *vertex_tracks;
  struct VicugnaStorage *storage;
} VicugnaTracks;

// The arguments of a fit, in cm, GeV, tesla and radians. Covariances are lower triangles, row by row.
typedef struct VicugnaFitF32 {
  enum VicugnaSurfaces surfaces;
  // The uniform field along z.
  double field;
  // The rows of the arrays of tracks.
  size_t tracks;
  // The rows of the arrays of hits.
  size_t hits;
  // For each track, 1 or -1.
  const float *charge;
  // For each track, 6 numbers: the seed's x, y, z, 1/pT, phi and theta.
  const float *state;
  // For each track, 21 numbers.
  const float *covariance;
  // Where each track's hits start, and where the last one's end.
  const int64_t *offsets;
  // For each hit, 3 numbers.
  const float *hit_position;
  // For each hit, 6 numbers.
  const float *hit_covariance;
  // Gets 6 numbers for each track: its state at the last hit that it used.
  float *out_state;
  // Gets 21 numbers for each track.
  float *out_covariance;
  // Gets each track's chi2, which has two degrees of freedom for each hit.
  float *out_chi2;
  // Gets the number of hits that each track used.
  uint32_t *out_hits;
  // Gets each track's status: 0 is ok, 1 unreachable and 2 diverged.
  uint32_t *out_status;
} VicugnaFitF32;

// The arguments of a fit, in cm, GeV, tesla and radians. Covariances are lower triangles, row by row.
typedef struct VicugnaFitF64 {
  enum VicugnaSurfaces surfaces;
  // The uniform field along z.
  double field;
  // The rows of the arrays of tracks.
  size_t tracks;
  // The rows of the arrays of hits.
  size_t hits;
  // For each track, 1 or -1.
  const double *charge;
  // For each track, 6 numbers: the seed's x, y, z, 1/pT, phi and theta.
  const double *state;
  // For each track, 21 numbers.
  const double *covariance;
  // Where each track's hits start, and where the last one's end.
  const int64_t *offsets;
  // For each hit, 3 numbers.
  const double *hit_position;
  // For each hit, 6 numbers.
  const double *hit_covariance;
  // Gets 6 numbers for each track: its state at the last hit that it used.
  double *out_state;
  // Gets 21 numbers for each track.
  double *out_covariance;
  // Gets each track's chi2, which has two degrees of freedom for each hit.
  double *out_chi2;
  // Gets the number of hits that each track used.
  uint32_t *out_hits;
  // Gets each track's status: 0 is ok, 1 unreachable and 2 diverged.
  uint32_t *out_status;
} VicugnaFitF64;

// The pixels of an event.
typedef struct VicugnaPixels {
  size_t count;
  // For each pixel, its module, row, column and ADC count.
  const int32_t *pixels;
  struct VicugnaStorage *storage;
} VicugnaPixels;

// The tracks and vertices of an event, in columns in host memory. Lengths are in cm, from the beam spot.
typedef struct VicugnaReconstruction {
  size_t tracks;
  const float *q;
  const float *pt;
  const float *eta;
  const float *phi;
  const float *tip;
  const float *zip;
  // For each degree of freedom.
  const float *chi2;
  // Each track's vertex, or -1.
  const int32_t *vertex;
  // Where each track's hits start, and where the last one's end.
  const int64_t *hit_offsets;
  // For each hit, from the inside out, the index of its highest pixel.
  const int64_t *hit_pixel;
  // Their number. The first has the largest sum of pT squared.
  size_t vertices;
  const float *vertex_z;
  const float *vertex_sigma_z;
  const float *vertex_chi2;
  const float *vertex_sum_pt2;
  const int32_t *vertex_tracks;
  struct VicugnaStorage *storage;
} VicugnaReconstruction;

// How tracks step, in mm, GeV and tesla. Start from `vicugna_default_course`.
typedef struct VicugnaCourse {
  enum VicugnaDestination destination;
  // That path, radius or z.
  double distance;
  // The uniform field, unless there is a map.
  double field[3];
  // It may be null.
  const struct VicugnaFieldMap *map;
  // The particles' mass.
  double mass;
  // The error that is allowed in each step.
  double tolerance;
  // The longest step.
  double max_step;
  // The most steps of a track.
  uint32_t max_steps;
} VicugnaCourse;

// The arguments of a propagation, in mm, GeV, tesla and ns.
typedef struct VicugnaPropagationF32 {
  struct VicugnaCourse course;
  // The rows of each array.
  size_t tracks;
  // For each track, 1 or -1.
  const float *charge;
  // For each track, 3 numbers.
  const float *position;
  // For each track, 3 numbers.
  const float *momentum;
  // Null, or for each track 36 numbers: the lower triangle for x, y, z, the time, the direction and q/p.
  const float *covariance;
  // Gets 3 numbers for each track.
  float *out_position;
  // Gets 3 numbers for each track.
  float *out_momentum;
  // Gets each track's time of flight.
  float *out_time;
  // Gets the length of each track's way.
  float *out_path;
  // Gets each track's status: 0 is ok, 1 the step limit, 2 left the field and 3 diverged.
  uint32_t *out_status;
  // Gets 36 numbers for each track, if there is a `covariance`.
  float *out_covariance;
} VicugnaPropagationF32;

// The arguments of a propagation, in mm, GeV, tesla and ns.
typedef struct VicugnaPropagationF64 {
  struct VicugnaCourse course;
  // The rows of each array.
  size_t tracks;
  // For each track, 1 or -1.
  const double *charge;
  // For each track, 3 numbers.
  const double *position;
  // For each track, 3 numbers.
  const double *momentum;
  // Null, or for each track 36 numbers: the lower triangle for x, y, z, the time, the direction and q/p.
  const double *covariance;
  // Gets 3 numbers for each track.
  double *out_position;
  // Gets 3 numbers for each track.
  double *out_momentum;
  // Gets each track's time of flight.
  double *out_time;
  // Gets the length of each track's way.
  double *out_path;
  // Gets each track's status: 0 is ok, 1 the step limit, 2 left the field and 3 diverged.
  uint32_t *out_status;
  // Gets 36 numbers for each track, if there is a `covariance`.
  double *out_covariance;
} VicugnaPropagationF64;

// Planes of constant x, and the particles that cross them, in mm, GeV and tesla. Start from `vicugna_default_telescope`.
typedef struct VicugnaTelescope {
  // The uniform field.
  double field[3];
  // The particles' momentum, which sets their scattering.
  double momentum;
  // Its relative spread.
  double momentum_spread;
  // 1, -1, or 0 to take it from the way in which each track bends.
  double charge;
  // The particles' mass.
  double mass;
  // That of each plane.
  double thickness;
  // That of the planes' material.
  double radiation_length;
} VicugnaTelescope;

// The arguments of a fit through a telescope. The numbers of a track that fails become NaN.
typedef struct VicugnaKalmanFit {
  struct VicugnaTelescope telescope;
  // The rows of the arrays of tracks.
  size_t tracks;
  // The rows of the arrays of hits.
  size_t hits;
  // Where each track's hits start, and where the last one's end.
  const int64_t *offsets;
  // For each hit, x, y and z. Along a track, x must rise.
  const double *hit_position;
  // For each hit, those of y and z. One that is not measured is infinite, so a hole has two such.
  const double *hit_variance;
  // Gets 5 numbers for each hit: y, z, phi, theta and q/p.
  double *out_state;
  // Gets 15 numbers for each hit: the lower triangle, row by row.
  double *out_covariance;
  // Gets each track's chi2.
  double *out_chi2;
  // Gets its degrees of freedom.
  uint32_t *out_ndf;
  // Gets its status: 0 is ok, 1 the step limit, 3 diverged and 4 too few hits.
  uint32_t *out_status;
} VicugnaKalmanFit;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last failed call has failed. The text lasts until the next one does.
const char *vicugna_error_message(void);

// Makes a finder for the detector in a folder that `trackfind --data` reads, or for the simulated one if `data` is null.
// The field is the map in the file `field_map`. If that is null it is `tesla` along z, and if that is 0 it is the one that `trackfind` takes.
// `cuts` is null, or a JSON text with those that differ from the usual ones.
enum VicugnaOutcome vicugna_finder_create(const char *data,
                                          const char *field_map,
                                          double tesla,
                                          const char *cuts,
                                          struct VicugnaFinder **finder);

// Frees a finder. It may be null.
void vicugna_finder_destroy(struct VicugnaFinder *finder);

// Simulates or reads the event with this index, from 0, into host memory.
enum VicugnaOutcome vicugna_finder_event(const struct VicugnaFinder *finder,
                                         size_t index,
                                         struct VicugnaMeasurements *event);

// Finds the tracks and vertices of one event, after the work so far on `stream`, and waits for them.
// The arrays of `event` are on the queue's device.
enum VicugnaOutcome vicugna_finder_reconstruct(const struct VicugnaFinder *finder,
                                               const struct VicugnaQueue *queue,
                                               void *stream,
                                               const struct VicugnaMeasurements *event,
                                               struct VicugnaTracks *found);

// Fits tracks through their hits, in the order of `stream`. The host does not wait for a GPU.
enum VicugnaOutcome vicugna_fit_f32(const struct VicugnaQueue *queue,
                                    void *stream,
                                    const struct VicugnaFitF32 *arguments);

// `vicugna_fit_f32` in double precision.
enum VicugnaOutcome vicugna_fit_f64(const struct VicugnaQueue *queue,
                                    void *stream,
                                    const struct VicugnaFitF64 *arguments);

// Makes a tracker for the detector in a folder that `pixeltrack --data` reads, or for the simulated one if `data` is null.
// `cuts` is null, or a JSON text with those that differ from the detector's own. `triplets` keeps tracks of three hits too.
enum VicugnaOutcome vicugna_tracker_create(const char *data,
                                           const char *cuts,
                                           bool triplets,
                                           struct VicugnaTracker **tracker);

// Frees a tracker. It may be null.
void vicugna_tracker_destroy(struct VicugnaTracker *tracker);

// Simulates or reads the event with this index, from 0.
enum VicugnaOutcome vicugna_tracker_event(const struct VicugnaTracker *tracker,
                                          size_t index,
                                          struct VicugnaPixels *event);

// Finds the tracks and vertices of one event, after the work so far on `stream`, and waits for them.
// `pixels` is on the queue's device, and has the module, row, column and ADC count of `count` pixels.
enum VicugnaOutcome vicugna_tracker_reconstruct(const struct VicugnaTracker *tracker,
                                                const struct VicugnaQueue *queue,
                                                void *stream,
                                                const int32_t *pixels,
                                                size_t count,
                                                struct VicugnaReconstruction *found);

// Frees the memory of a result. It may be null.
void vicugna_storage_destroy(struct VicugnaStorage *storage);

// Makes a queue on a device of a backend: "serial", "rayon", "cuda" or "hip".
//
// # Safety
// In all functions, a pointer is null or points to what its documentation says, and a stream is on the queue's device.
enum VicugnaOutcome vicugna_queue_create(const char *backend,
                                         size_t device,
                                         struct VicugnaQueue **queue);

// Waits for the queue's work, and reports its first failure. Call it before you trust results from a GPU.
// If your stream is already done, it returns at once.
enum VicugnaOutcome vicugna_queue_wait(const struct VicugnaQueue *queue);

// Waits for the queue's work, and frees the queue. It may be null.
void vicugna_queue_destroy(struct VicugnaQueue *queue);

// Reads a table with the columns r_cm,z_cm,br_tesla,bz_tesla.
enum VicugnaOutcome vicugna_field_map_read(const char *path, struct VicugnaFieldMap **map);

// Frees a map. It may be null.
void vicugna_field_map_destroy(struct VicugnaFieldMap *map);

// Muons that go nowhere in no field, with the stepper's usual settings.
struct VicugnaCourse vicugna_default_course(void);

// Steps tracks through a field, in the order of `stream`. The host does not wait for a GPU.
enum VicugnaOutcome vicugna_propagate_f32(const struct VicugnaQueue *queue,
                                          void *stream,
                                          const struct VicugnaPropagationF32 *arguments);

// `vicugna_propagate_f32` in double precision.
enum VicugnaOutcome vicugna_propagate_f64(const struct VicugnaQueue *queue,
                                          void *stream,
                                          const struct VicugnaPropagationF64 *arguments);

// The defaults of the program kalman-fit.
struct VicugnaTelescope vicugna_default_telescope(void);

// Fits and smooths tracks through a telescope, in the order of `stream`. The host waits until it can read `offsets`.
enum VicugnaOutcome vicugna_kalman_fit(const struct VicugnaQueue *queue,
                                       void *stream,
                                       const struct VicugnaKalmanFit *arguments);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* VICUGNA_H */
