//! The bindings, against the headers and the libraries of the ROCm in `ROCM_PATH`.

use std::io::Write;
use std::mem::offset_of;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use vicugna_hip::sys::{CONSTANTS, Compiler, Runtime, hipDeviceProp_tR0600, hipKernelNodeParams};
use vicugna_testing::{Skip, missing_tool, test};

/// Types are compared without `const`, which ROCm 7 adds in places.
const PRELUDE: &str = "
#include <cstddef>
#include <type_traits>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
using c_char = char; using c_int = int; using c_uint = unsigned; using c_void = void;
using c_ulonglong = unsigned long long; using f32 = float; using usize = size_t;
template <class T> struct Bare { using type = T; };
template <class T> struct Bare<const T> : Bare<T> {};
template <class T> struct Bare<T*> { using type = typename Bare<T>::type*; };
template <class R, class... A> struct Bare<R(A...)> { using type = typename Bare<R>::type(typename Bare<A>::type...); };
template <class F, class G> constexpr bool same = std::is_same_v<typename Bare<F>::type, typename Bare<G>::type>;
static_assert(sizeof(hipError_t) == 4 && sizeof(hiprtcResult) == 4);
static_assert(sizeof(hipMemcpyKind) == 4 && sizeof(hipFunction_attribute) == 4);
";

fn c_type(rust: &str) -> String {
    format!("{}{}", rust.rsplit(' ').next().unwrap_or(rust), "*".repeat(rust.matches('*').count()))
}

fn size_of_field<S, T>(_: fn(&S) -> &T) -> usize {
    size_of::<T>()
}

fn claims() -> Vec<String> {
    macro_rules! layout {
        ($name:ident: $($field:ident),*) => {[
            format!("sizeof({}) == {}", stringify!($name), size_of::<$name>()),
            $(format!(
                "offsetof({0}, {1}) == {2} && sizeof({0}::{1}) == {3}",
                stringify!($name), stringify!($field), offset_of!($name, $field),
                size_of_field(|all: &$name| &all.$field),
            )),*
        ]};
    }
    let mut claims = Vec::from(layout!(hipDeviceProp_tR0600:
        name, totalGlobalMem, sharedMemPerBlock, warpSize, maxThreadsPerBlock,
        maxThreadsDim, maxGridSize, multiProcessorCount, gcnArchName
    ));
    claims.extend(layout!(hipKernelNodeParams:
        blockDim, extra, func, gridDim, kernelParams, sharedMemBytes
    ));
    claims.extend(CONSTANTS.iter().map(|(name, value)| format!("{name} == {value}")));
    claims.extend(Runtime::SIGNATURES.iter().chain(Compiler::SIGNATURES).map(
        |(name, result, arguments)| {
            let arguments: Vec<_> = arguments.iter().map(|argument| c_type(argument)).collect();
            format!("same<decltype({name}), {}({})>", c_type(result), arguments.join(", "))
        },
    ));
    claims
}

fn agree_with_headers() -> Result<()> {
    let include =
        PathBuf::from(std::env::var_os("ROCM_PATH").unwrap_or("/opt/rocm".into())).join("include");
    ensure!(
        include.join("hip/hiprtc.h").exists(),
        Skip(format!("{} has no HIP headers", include.display()))
    );
    let mut compiler = Command::new("c++")
        .args(["-std=c++17", "-fsyntax-only", "-xc++", "-", "-I"])
        .arg(include)
        .args(["-D__HIP_PLATFORM_AMD__", "-D__HIP_DISABLE_CPP_FUNCTIONS__"])
        .stdin(Stdio::piped())
        .spawn()?;
    let source: String =
        claims().iter().map(|claim| format!("static_assert({claim}, \"{claim}\");\n")).collect();
    compiler.stdin.take().context("no pipe")?.write_all([PRELUDE, &source].concat().as_bytes())?;
    ensure!(compiler.wait()?.success(), "the headers differ");
    Ok(())
}

/// With or without a GPU, HIP answers.
fn are_in_libraries() -> Result<()> {
    let (runtime, _) =
        Runtime::get().and_then(|runtime| Ok((runtime, Compiler::get()?))).map_err(missing_tool)?;
    let mut release = 0;
    // SAFETY: the output is a local.
    let result = unsafe { (runtime.hipRuntimeGetVersion)(&mut release) };
    ensure!(
        result == 0 && matches!(release / 10_000_000, 6 | 7),
        "error {result}, release {release}"
    );
    Ok(())
}

fn main() {
    vicugna_testing::run(vec![
        test("headers", agree_with_headers),
        test("libraries", are_in_libraries),
    ])
}
