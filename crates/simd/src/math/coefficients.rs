//! The constants of the math functions. Polynomials start with the highest power, and are Chebyshev
//! fits unless they say otherwise.

/// The constants of one precision.
pub trait Coefficients {
    /// The size of a number.
    const BITS: u32;
    /// The number of bits below the exponent.
    const FRACTION_BITS: u32;
    /// What the exponent's bits hold for 2⁰. It is also the largest exponent.
    const BIAS: f64;
    /// The least positive normal number.
    const LEAST: f64;
    /// The greatest finite number.
    const GREATEST: f64;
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
    /// (asin(x)/x − 1)/x² in powers of x², for |x| ≤ 1/2.
    const ASIN: &[f64];
    /// ln(2) as a sum. The first part is so short that its product with any exponent is exact.
    const LN_2: [f64; 2];
    /// log₁₀(2), split as `LN_2` is.
    const LOG10_2: [f64; 2];
    /// log₂(e) as a sum of two numbers of this precision.
    const LOG2_E: [f64; 2];
    /// log₁₀(e), likewise.
    const LOG10_E: [f64; 2];
    /// 2/3, likewise.
    const TWO_THIRDS: [f64; 2];
    /// (exp(x) − 1 − x)/x², for |x| ≤ ln(2)/2.
    const EXP: &[f64];
    /// (2 atanh(x) − 2x)/x³ in powers of x², for |x| ≤ (√2 − 1)/(√2 + 1).
    const ATANH: &[f64];
    /// (2 atanh(x) − 2x − 2x³/3)/x⁵ in powers of x², for the same x.
    const ATANH_TAIL: &[f64];
    /// ∛x to 16 bits, for √½ ≤ x ≤ √2.
    const CBRT: &[f64] = &[-3.6000192e-2, 2.0934606e-1, -5.237667e-1, 8.9673924e-1, 4.536885e-1];
    /// erf(x)/x − 1 in powers of x², for |x| ≤ 1.
    const ERF: &[f64];
    /// From here on, erf(x) rounds to 1.
    const ERF_SATURATED: f64;
    /// ln(erfc(x)) in powers of x − 1, for 1 ≤ x ≤ `ERF_SATURATED`. It is a least-squares fit with
    /// the weight erfc(x), by which its error is multiplied in erf(x).
    const LN_ERFC: &[f64];
}

impl Coefficients for f32 {
    const BITS: u32 = 32;
    const FRACTION_BITS: u32 = 23;
    const BIAS: f64 = 127.0;
    const LEAST: f64 = f32::MIN_POSITIVE as f64;
    const GREATEST: f64 = f32::MAX as f64;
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
    const ASIN: &[f64] =
        &[3.3690847e-2, 1.7149238e-2, 3.1100662e-2, 4.4599403e-2, 7.500094e-2, 1.6666666e-1];
    const LN_2: [f64; 2] = [0.693145751953125, 1.4286068e-6];
    const LOG10_2: [f64; 2] = [0.301025390625, 4.605039e-6];
    const LOG2_E: [f64; 2] = [std::f64::consts::LOG2_E, 1.925963e-8];
    const LOG10_E: [f64; 2] = [std::f64::consts::LOG10_E, -1.010305e-8];
    const TWO_THIRDS: [f64; 2] = [2.0 / 3.0, -1.9868216e-8];
    const EXP: &[f64] = &[1.989108e-4, 1.3933731e-3, 8.3333105e-3, 4.1666463e-2, 1.6666667e-1, 0.5];
    const ATANH: &[f64] = &[2.9580986e-1, 3.998876e-1, 6.6666687e-1];
    const ATANH_TAIL: &[f64] = &[2.3049003e-1, 2.8562218e-1, 4.0000015e-1];
    const ERF: &[f64] = &[
        7.875875e-5,
        -8.0168643e-4,
        5.1890872e-3,
        -2.6854211e-2,
        1.1283594e-1,
        -3.7612626e-1,
        1.2837917e-1,
    ];
    const ERF_SATURATED: f64 = 4.0;
    const LN_ERFC: &[f64] =
        &[-1.1548763e-3, 9.036382e-3, -4.1033648e-2, -8.432248e-1, -2.6389587e+0, -1.8496056e+0];
}

impl Coefficients for f64 {
    const BITS: u32 = 64;
    const FRACTION_BITS: u32 = 52;
    const BIAS: f64 = 1023.0;
    const LEAST: f64 = f64::MIN_POSITIVE;
    const GREATEST: f64 = f64::MAX;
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
    const ASIN: &[f64] = &[
        0.028757851367421566,
        -0.014851887071247204,
        0.01740087944269402,
        0.005457506718640358,
        0.01032281435018578,
        0.011479177415184906,
        0.013971212973552933,
        0.017352392720869973,
        0.02237217294214989,
        0.030381944138531247,
        0.04464285714635543,
        0.07499999999998433,
        0.16666666666666669,
    ];
    const LN_2: [f64; 2] = [0.6931471805601177, -1.7239444525614835e-13];
    const LOG10_2: [f64; 2] = [0.3010299956640665, -8.532344317057107e-14];
    const LOG2_E: [f64; 2] = [std::f64::consts::LOG2_E, 2.0355273740931033e-17];
    const LOG10_E: [f64; 2] = [std::f64::consts::LOG10_E, 1.098319650216765e-17];
    const TWO_THIRDS: [f64; 2] = [2.0 / 3.0, 3.700743415417188e-17];
    const EXP: &[f64] = &[
        2.09147553258932e-09,
        2.5105312729622103e-08,
        2.755727347871858e-07,
        2.755725517000089e-06,
        2.480158732567746e-05,
        0.0001984126987500228,
        0.0013888888888883711,
        0.008333333333326084,
        0.04166666666666667,
        0.1666666666666667,
        0.5,
    ];
    const ATANH: &[f64] = &[
        0.14617807153417325,
        0.15331611722055008,
        0.1818289243253687,
        0.22222211089379496,
        0.28571428626253836,
        0.3999999999989889,
        0.666666666666667,
    ];
    const ATANH_TAIL: &[f64] = &[
        0.11724327060846747,
        0.11706126464563398,
        0.1333480879881234,
        0.1538459488700718,
        0.18181818336099848,
        0.22222222221652765,
        0.2857142857142937,
        0.4,
    ];
    const ERF: &[f64] = &[
        -7.795898827002142e-10,
        1.3720064546777686e-08,
        -1.6208483801871705e-07,
        1.6447424703317362e-06,
        -1.492473690741966e-05,
        0.00012055294904839707,
        -0.0008548325975389692,
        0.0052239776071164225,
        -0.02686617064323777,
        0.11283791670945006,
        -0.37612638903183543,
        0.12837916709551256,
    ];
    const ERF_SATURATED: f64 = 6.0;
    const LN_ERFC: &[f64] = &[
        -4.7841387941070134e-12,
        1.1756291244225365e-10,
        -1.3019201033622317e-09,
        8.419664887250823e-09,
        -3.3013941449174867e-08,
        5.7010203325599016e-08,
        2.0671940943277644e-07,
        -2.134585285128484e-06,
        9.67405896444351e-06,
        -2.720095113932413e-05,
        2.6297375124214334e-05,
        0.00023731604488850123,
        -0.001977901117529822,
        0.010033825163216803,
        -0.04156109802356125,
        -0.8431072563594868,
        -2.6389675142347744,
        -1.8496055099332482,
    ];
}
