//! `include/vicugna.h` is what cbindgen writes for the present source.

use std::path::Path;

#[test]
fn the_header_is_up_to_date() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml"))?;
    let bindings = cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()?;
    let mut expected = Vec::new();
    bindings.write(&mut expected);

    let header = folder.join("include/vicugna.h");
    if std::env::var_os("VICUGNA_WRITE_HEADER").is_some() {
        std::fs::write(&header, &expected)?;
    }
    assert!(std::fs::read(&header)? == expected, "run this test with VICUGNA_WRITE_HEADER=1");
    Ok(())
}
