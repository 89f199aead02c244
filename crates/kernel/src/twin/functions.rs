//! Twins of std's free functions, in modules named as std's are.

pub mod hint {
    use vicugna_macros::device;

    #[device]
    pub fn cold_path() {}
}
