//! A folder with a mock of NVIDIA's driver, in which the `vicugna` command runs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use vicugna_testing::{Skip, missing_tool};

pub struct Machine {
    folder: TempDir,
    loader_path: OsString,
    capability: i32,
    driver: i32,
}

impl Machine {
    /// One with no NVRTC, a GPU of this compute capability, and a driver for this major release of CUDA.
    pub fn new(capability: i32, driver: i32) -> Result<Self> {
        if !cfg!(target_os = "linux") {
            return Err(Skip("the mocks are built only for Linux".into()).into());
        }
        let folder = tempfile::tempdir()?;
        // The command may need other libraries from the loader's path, such as MPI's.
        let inherited = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let has_nvrtc = |folder: &Path| {
            [12, 13].iter().any(|major| folder.join(format!("libnvrtc.so.{major}")).exists())
        };
        let others = env::split_paths(&inherited).filter(|folder| !has_nvrtc(folder));
        let loader_path =
            env::join_paths([folder.path().join("driver")].into_iter().chain(others))?;
        let machine = Self { folder, loader_path, capability, driver };
        build(include_str!("driver.c"), 0, &machine.path("driver/libcuda.so"))?;

        // Every NVRTC knows this GPU, and this driver loads the code of each.
        let mut any_nvrtc = machine.command();
        any_nvrtc.env("MOCK_CAPABILITY", "90").env("MOCK_DRIVER", "99000");
        if refusal(&mut any_nvrtc)?.is_none() {
            return Err(
                Skip("this machine's own NVRTC would be found beside the mocks".into()).into()
            );
        }
        Ok(machine)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Puts a mock of NVRTC into a folder, and gives the file.
    pub fn install_nvrtc(&self, major: i32, folder: &str) -> Result<PathBuf> {
        let file = self.path(folder).join(format!("libnvrtc.so.{major}"));
        build(include_str!("nvrtc.c"), major, &file)?;
        Ok(file)
    }

    /// The command, with no variables but those of the mock driver.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vicugna"));
        command
            .env_clear()
            .env("LD_LIBRARY_PATH", &self.loader_path)
            .env("VICUGNA_LLVM", "off")
            .env("VICUGNA_CACHE_DIR", "")
            .env("WGPU_ADAPTER_NAME", "no adapter")
            .env("MOCK_START", "0")
            .env("MOCK_DRIVER", (1000 * self.driver).to_string())
            .env("MOCK_CAPABILITY", self.capability.to_string());
        command
    }
}

/// The reason that `vicugna ls` gives against CUDA, if it lists no GPU.
pub fn refusal(command: &mut Command) -> Result<Option<String>> {
    let output = command.args(["ls", "--format", "json"]).output()?;
    ensure!(output.status.success(), "{output:?}");
    let backends: Vec<Value> = serde_json::from_slice(&output.stdout)?;
    let cuda = backends.iter().find(|backend| backend["backend"] == "cuda").context("no CUDA")?;
    ensure!(cuda["reason"].is_string() || cuda["devices"][0]["name"] == "Mock", "{cuda}");
    Ok(cuda["reason"].as_str().map(str::to_owned))
}

fn build(source: &str, major: i32, library: &Path) -> Result<()> {
    fs::create_dir_all(library.parent().context("a library needs a folder")?)?;
    let file = library.with_extension("c");
    fs::write(&file, source)?;
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", &format!("-DRELEASE={major}"), "-o"]).arg(library).arg(file);
    let output = compiler.output().map_err(|error| missing_tool(format!("cc: {error}")))?;
    ensure!(output.status.success(), "{output:?}");
    Ok(())
}
