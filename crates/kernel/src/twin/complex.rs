//! `num_complex::Complex`, by that crate's own formulas. On a CPU those call std's math, and not Vicugna's.

use num_complex::Complex;
use vicugna_ir::trace::Value;
use vicugna_macros::device;

use super::methods::support::may_differ_from_native;
use super::{Data, Lift};
use crate::Float;

// SAFETY: it is two public fields, with neither trait.
unsafe impl<T> Data for Complex<T> {}

// SAFETY: the twins of its methods expect just this shape.
unsafe impl<T: Lift> Lift for Complex<T> {
    fn lift(&self) -> Value {
        Value::structure([("re", self.re.lift()), ("im", self.im.lift())])
    }
}

#[device(unsafe twins_only)]
pub trait ComplexMethods<T: Float>: Sized {
    /// The same value, typed so that the other twins can name its fields.
    #[builtin(unsafe { super::builtin::identity })]
    fn __parts(&self) -> &Complex<T>;

    fn new(re: T, im: T) -> Complex<T> {
        Complex { re, im }
    }

    fn from_polar(radius: T, angle: T) -> Complex<T> {
        may_differ_from_native();
        Complex { re: radius * angle.cos(), im: radius * angle.sin() }
    }

    fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }

    fn norm_sqr(&self) -> T {
        let Complex { re, im } = *self.__parts();
        re * re + im * im
    }

    fn norm(self) -> T {
        may_differ_from_native();
        self.__parts().re.hypot(self.__parts().im)
    }

    fn arg(self) -> T {
        may_differ_from_native();
        self.__parts().im.atan2(self.__parts().re)
    }

    fn conj(&self) -> Complex<T> {
        Complex { im: -self.__parts().im, ..*self.__parts() }
    }

    fn scale(&self, factor: T) -> Complex<T> {
        Complex { re: self.__parts().re * factor, im: self.__parts().im * factor }
    }

    fn unscale(&self, divisor: T) -> Complex<T> {
        Complex { re: self.__parts().re / divisor, im: self.__parts().im / divisor }
    }

    fn inv(&self) -> Complex<T> {
        self.conj().unscale(self.norm_sqr())
    }

    fn ln(self) -> Complex<T> {
        Complex { re: self.norm().ln(), im: self.arg() }
    }

    fn exp(self) -> Complex<T> {
        let (Complex { re, mut im }, zero) = (*self.__parts(), T::of(0.0));
        if re.is_infinite() && re < zero && !im.is_finite() {
            return Complex { re: zero, im: zero };
        }
        if re.is_infinite() && re > zero && (im == zero || !im.is_finite()) {
            im = if im.is_infinite() { T::of(f64::NAN) } else { im };
            return Complex { re, im };
        }
        if re.is_nan() && im == zero { Complex { re, im } } else { Self::from_polar(re.exp(), im) }
    }
}

impl<T: Float> ComplexMethods<T> for Complex<T> {}

#[device(unsafe twins_only)]
impl<T: Float> Neg for Complex<T> {
    fn neg(self) -> Self {
        Complex { re: -self.re, im: -self.im }
    }
}

#[device(unsafe twins_only)]
impl<T: Float> PartialEq for Complex<T> {
    fn eq(&self, other: &Self) -> bool {
        self.re == other.re && self.im == other.im
    }
}

/// An operator with a complex number on the left, and its assigning form.
macro_rules! operators {
    ($($trait:ident, $assign:ident($a:ident, $b:ident: $right:ty) $body:block)*) => {$(
        #[device(unsafe twins_only)]
        impl<T: Float> $trait<$right> for Complex<T> {
            fn apply(self, $b: $right) -> Self {
                let $a = self;
                $body
            }
        }

        #[device(unsafe twins_only)]
        impl<T: Float> $assign<$right> for Complex<T> {
            fn apply(&mut self, $b: $right) {
                let $a = *self;
                *self = $body;
            }
        }
    )*};
}

operators! {
    Add, AddAssign(a, b: Complex<T>) { Complex { re: a.re + b.re, im: a.im + b.im } }
    Sub, SubAssign(a, b: Complex<T>) { Complex { re: a.re - b.re, im: a.im - b.im } }
    Mul, MulAssign(a, b: Complex<T>) { Complex { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re } }
    Div, DivAssign(a, b: Complex<T>) {
        Complex { re: a.re * b.re + a.im * b.im, im: a.im * b.re - a.re * b.im }.unscale(b.norm_sqr())
    }
    Add, AddAssign(a, b: T) { Complex { re: a.re + b, im: a.im } }
    Sub, SubAssign(a, b: T) { Complex { re: a.re - b, im: a.im } }
    Mul, MulAssign(a, b: T) { a.scale(b) }
    Div, DivAssign(a, b: T) { a.unscale(b) }
}

macro_rules! real_on_the_left {
    ($($ty:ty),*) => {$(
        #[device(unsafe twins_only)]
        impl Add<Complex<$ty>> for $ty {
            fn add(self, z: Complex<$ty>) -> Complex<$ty> {
                Complex { re: self + z.re, im: z.im }
            }
        }

        #[device(unsafe twins_only)]
        impl Sub<Complex<$ty>> for $ty {
            fn sub(self, z: Complex<$ty>) -> Complex<$ty> {
                Complex { re: self - z.re, im: 0.0 - z.im }
            }
        }

        #[device(unsafe twins_only)]
        impl Mul<Complex<$ty>> for $ty {
            fn mul(self, z: Complex<$ty>) -> Complex<$ty> {
                z.scale(self)
            }
        }

        #[device(unsafe twins_only)]
        impl Div<Complex<$ty>> for $ty {
            fn div(self, z: Complex<$ty>) -> Complex<$ty> {
                Complex { re: self * z.re / z.norm_sqr(), im: 0.0 - self * z.im / z.norm_sqr() }
            }
        }
    )*};
}

real_on_the_left!(f32, f64);
