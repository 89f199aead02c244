//! The constants of the math functions. Polynomials are Chebyshev fits, highest power first.

/// The constants of one precision.
pub trait Coefficients {
    const BITS: u32;
    /// Adding this to a small number rounds it to an integer.
    const ROUNDER: f64;
    /// π/2 as a sum of three numbers of this precision.
    const HALF_PI: [f64; 3];
    /// The largest angle that `HALF_PI` reduces accurately.
    const REDUCIBLE: f64;
    /// (sin(x)/x − 1)/x² in powers of x², for |x| ≤ π/4.
    const SIN: &[f64];
    /// (cos(x) − 1 + x²/2)/x⁴ in powers of x², for |x| ≤ π/4.
    const COS: &[f64];
    /// (atan(x)/x − 1)/x² in powers of x², for |x| ≤ 1.
    const ATAN: &[f64];
}

impl Coefficients for f32 {
    const BITS: u32 = 32;
    const ROUNDER: f64 = (3u64 << 22) as f64;
    const HALF_PI: [f64; 3] =
        [std::f32::consts::FRAC_PI_2 as f64, -4.371138828673793e-8, -1.7151245100058819e-15];
    const REDUCIBLE: f64 = 3e4;
    const SIN: &[f64] = &[2.724962e-6, -1.9840084e-4, 8.333332e-3, -1.6666667e-1];
    const COS: &[f64] = &[2.454769e-5, -1.3888301e-3, 4.1666664e-2];
    const ATAN: &[f64] = &[
        -2.3869972e-03,
        1.3507771e-02,
        -3.587154e-02,
        6.250169e-02,
        -8.65688e-02,
        1.10337645e-01,
        -1.4278568e-01,
        1.999974e-01,
        -3.333333e-01,
    ];
}

impl Coefficients for f64 {
    const BITS: u32 = 64;
    const ROUNDER: f64 = (3u64 << 51) as f64;
    const HALF_PI: [f64; 3] =
        [std::f64::consts::FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];
    const REDUCIBLE: f64 = 1e9;
    const SIN: &[f64] = &[
        1.5917988979397435e-10,
        -2.5051129896450185e-08,
        2.7557316093198404e-06,
        -0.00019841269836740532,
        0.008333333333330936,
        -0.16666666666666666,
    ];
    const COS: &[f64] = &[
        -1.138254464534925e-11,
        2.087614504941318e-09,
        -2.755731726587808e-07,
        2.48015872987544e-05,
        -0.0013888888888887389,
        0.041666666666666664,
    ];
    const ATAN: &[f64] = &[
        -1.1832505417555692e-05,
        0.0001368724853148122,
        -0.0007518472526973822,
        0.002622977891906089,
        -0.006575683344151699,
        0.012756172907694298,
        -0.020238706986393514,
        0.027567942297344678,
        -0.033750132001619734,
        0.03872640214042632,
        -0.04308119655330471,
        0.04752086773576656,
        -0.05261265735709454,
        0.05882074956371294,
        -0.06666636435777692,
        0.07692305354678655,
        -0.09090908969557403,
        0.11111111107234799,
        -0.14285714285648404,
        0.19999999999999554,
        -0.3333333333333333,
    ];
}
