use vicugna::prelude::*;

mod cmp {
    pub fn max(a: u32, b: u32) -> u32 {
        a + b
    }
}

#[device]
fn by_module() -> u32 {
    cmp::max(2u32, 3u32)
}

mod own_macro {
    use vicugna::prelude::*;

    macro_rules! matches {
        ($($any:tt)*) => {
            true
        };
    }

    #[device]
    fn by_macro(x: u32) -> bool {
        matches!(x, 3)
    }
}

fn main() {}
