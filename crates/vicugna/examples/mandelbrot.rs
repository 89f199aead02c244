//! Draws the Mandelbrot set with lanes: a vector of pixels at a time on a CPU, and one on a GPU.
//!
//! `cargo run --release --example mandelbrot [backend] [mandelbrot.png]`
#![forbid(unsafe_code)]

use std::io::Write;

use anyhow::{Context, Result, ensure};
use vicugna::prelude::*;
use vicugna::{Buffer, Complex, Device, Platform, Queue, with_backend};

const LIMIT: u32 = 200;
/// The point c of the top left pixel, and the width of the picture.
const LEFT: f32 = -2.3;
const TOP: f32 = 1.2;
const SPAN: f32 = 3.2;

/// The point c of a pixel, or of each pixel in lanes.
#[device]
fn point<T: Real<Scalar = f32>>(pixel: T::U32, width: u32) -> (T, T) {
    let scale = SPAN / width as f32;
    (LEFT + scale * T::from_u32(pixel % width), TOP - scale * T::from_u32(pixel / width))
}

/// The steps of z → z² + c for which |z| stays within 2.
#[kernel]
fn escape<A: Acc>(acc: &A, width: u32, mut steps: ViewMut<u32>) {
    for lanes in acc.lanes(steps.len()) {
        let (re, im) = point::<A::F32>(lanes.indices(), width);
        let (mut x, mut y) = (A::F32::of(0.0), A::F32::of(0.0));
        let mut count = A::U32::splat(0);
        // Lanes escape at different times. The loop goes on for the last, and masks the others.
        let mut inside = lanes.active();
        for _ in 0..LIMIT {
            (x, y) = (x.mul_add(x, re - y * y), (2.0 * x).mul_add(y, im));
            inside &= x.mul_add(x, y * y).at_most(4.0);
            if !inside.any() {
                break;
            }
            count = inside.select(count + 1, count);
        }
        steps.store(lanes, count);
    }
}

/// Computes the picture, compares it with complex numbers on the host, and writes it as a PNG.
pub fn run<B: Backend>(device: &Device<B>, file: impl Write) -> Result<()> {
    let small = device.info().accelerator.sanitizes || cfg!(debug_assertions);
    let (width, height) = if small { (60, 45) } else { (1000, 750) };
    let queue = Queue::new(device)?;
    let mut steps = Buffer::zeroed(device, (width * height) as usize)?;
    queue.enqueue(WorkDiv::covering(steps.len()), escape::task(width, &mut steps))?;
    let steps = queue.download(&steps)?;

    // Near the set's edge the orbit is chaotic, so a few pixels depend on the rounding.
    let differs = |&i: &usize| steps[i] != on_host(point(i as u32, width));
    let wrong = (0..steps.len()).filter(differs).count();
    ensure!(wrong <= steps.len() / 200, "{wrong} of {} pixels differ from the host's", steps.len());

    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&steps.into_iter().flat_map(colour).collect::<Vec<_>>())?;
    writer.finish()?;
    println!("{}: drew {width}×{height} pixels", B::NAME);
    Ok(())
}

fn on_host((re, im): (f32, f32)) -> u32 {
    let c = Complex::new(f64::from(re), f64::from(im));
    let orbit = std::iter::successors(Some(c), |z| Some(z * z + c));
    orbit.take(LIMIT as usize).take_while(|z| z.norm_sqr() <= 4.0).count() as u32
}

/// Black within the set, and from dark blue to white towards it.
fn colour(steps: u32) -> [u8; 3] {
    let nearness = if steps == LIMIT { 0.0 } else { (steps + 1) as f32 / 60.0 };
    [1.4, 0.9, 0.45].map(|power| (255.0 * nearness.powf(power)) as u8)
}

fn main() -> Result<()> {
    let kind = std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?;
    let path = std::env::args().nth(2).unwrap_or_else(|| "mandelbrot.png".to_owned());
    let mut picture = Vec::new();
    with_backend!(kind, B => run(&Platform::<B>::device(0)?, &mut picture))?;
    std::fs::write(&path, picture).with_context(|| format!("cannot write {path}"))?;
    println!("wrote {path}");
    Ok(())
}
