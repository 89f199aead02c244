//! The ordinary kernels give the same results natively and in the sanitizer, which finds no fault.

use vicugna::{AnyDevice, checked_sync, serial_sync};
use vicugna_benches::ordinary::{self, Case, Durations, Settings};

fn checksums(device: &AnyDevice) -> Vec<(Case, f64)> {
    let settings = Settings { only: &[], scale: 1e-4, durations: Durations::ONCE };
    let mut all = Vec::new();
    let mut keep = |case: Case, outcome: anyhow::Result<ordinary::Outcome>| {
        all.push((case, outcome.expect(case.name).checksum));
    };
    ordinary::run(device, settings, &mut keep).unwrap();
    all
}

#[test]
fn serial_and_checked_agree() {
    let serial = checksums(&AnyDevice::of(&serial_sync::Platform::device(0).unwrap()));
    let checked = checksums(&AnyDevice::of(&checked_sync::Platform::device(0).unwrap()));
    assert_eq!(serial.len(), ordinary::cases().len());
    for ((case, native), (_, interpreted)) in serial.into_iter().zip(checked) {
        assert!(case.agrees(native, interpreted), "{}: {native} and {interpreted}", case.name);
    }
}
