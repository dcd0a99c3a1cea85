//! Puts the `libm` crate in place of the platform's mathematics library, when the program is linked.
//!
//! `f64::sin` and its kind call C functions whose last bit differs between platforms. The crates behind paths, SVG and
//! tessellation call them, and so may an application's systems.

#![expect(unsafe_code)]

macro_rules! replace {
    ($($name:ident($($argument:ident),*): $number:ty = $value:expr;)*) => {$(
        // SAFETY: It has the name, the signature and the meaning that the C standard gives it.
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $number),*) -> $number {
            $value
        }
        hide!($name);
    )*};
    ($arguments:tt $($double:ident $single:ident)*) => {$(
        replace! {
            $double $arguments: f64 = libm::$double $arguments;
            $single $arguments: f32 = libm::$single $arguments;
        }
    )*};
}

/// Keeps a symbol from the shared libraries of the process, such as GPU drivers. Only ELF would offer it to them.
macro_rules! hide {
    ($name:ident) => {
        #[cfg(all(unix, not(target_vendor = "apple")))]
        std::arch::global_asm!(concat!(".hidden ", stringify!($name)));
    };
}

replace! {
    (x)
    sin sinf cos cosf tan tanf asin asinf acos acosf atan atanf sinh sinhf cosh coshf tanh tanhf
    exp expf exp2 exp2f expm1 expm1f log logf log2 log2f log10 log10f log1p log1pf cbrt cbrtf
}
replace! { (x, y) atan2 atan2f pow powf hypot hypotf }

// On some platforms only, the compiler turns a power of ten into a call of its own, and a sine and a cosine into one call.
replace! {
    exp10(x): f64 = libm::pow(10.0, x);
    exp10f(x): f32 = libm::powf(10.0, x);
}
#[cfg(target_vendor = "apple")]
replace! {
    __exp10(x): f64 = libm::pow(10.0, x);
    __exp10f(x): f32 = libm::powf(10.0, x);
}
#[cfg(target_env = "msvc")]
replace! {
    _hypot(x, y): f64 = libm::hypot(x, y);
    _hypotf(x, y): f32 = libm::hypotf(x, y);
}

#[cfg(target_vendor = "apple")]
#[repr(C)]
struct Pair<T>(T, T);

macro_rules! replace_pairs {
    ($($name:ident $apples:ident $number:ty: $sine:ident $cosine:ident;)*) => {$(
        // SAFETY: It has the signature and the meaning that the GNU C library gives it, so both places can be written.
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(x: $number, sine: *mut $number, cosine: *mut $number) {
            unsafe { (*sine, *cosine) = (libm::$sine(x), libm::$cosine(x)) };
        }
        hide!($name);

        // SAFETY: It has the signature and the meaning that Apple's `math.h` gives it.
        #[cfg(target_vendor = "apple")]
        #[unsafe(no_mangle)]
        extern "C" fn $apples(x: $number) -> Pair<$number> {
            Pair(libm::$sine(x), libm::$cosine(x))
        }
    )*};
}

replace_pairs! {
    sincos __sincos_stret f64: sin cos;
    sincosf __sincosf_stret f32: sinf cosf;
}
