//! The wall time and peak memory of a command.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;
use wait4::Wait4;

use crate::Result;

pub struct Bench<'a> {
    pub arrears: PathBuf,
    pub only: &'a str,
    pub runs: usize,
    pub scratch: TempDir,
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub mebibytes: u64,
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.2} s, {} MiB", self.seconds, self.mebibytes)
    }
}

impl Bench<'_> {
    pub fn arrears(&self, folder: &Path, arguments: &str) -> Result<Cost> {
        self.once(&self.arrears, folder, arguments, 0)
    }

    /// It has a cache and settings of its own.
    pub fn command(&self, program: &Path, folder: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(folder).env_remove("ARREARS_JUDGE");
        command
            .envs(["ARREARS_CACHE_DIR", "ARREARS_CONFIG_DIR"].map(|it| (it, self.scratch.path().join(it))));
        command
    }

    /// An exit code above `worst` is an error, since a run that gives up early would look fast.
    pub fn once(&self, program: &Path, folder: &Path, arguments: &str, worst: i32) -> Result<Cost> {
        let log = self.scratch.path().join("stderr");
        let mut command = self.command(program, folder, arguments);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&log)?);
        let start = Instant::now();
        let ending = command.spawn()?.wait4()?;
        let seconds = start.elapsed().as_secs_f64();
        if ending.status.code().is_none_or(|it| it > worst) {
            let said = std::fs::read_to_string(log)?;
            return Err(
                format!("`{} {arguments}` ended with {}\n{said}", program.display(), ending.status).into()
            );
        }
        Ok(Cost { seconds, mebibytes: ending.rusage.maxrss >> 20 })
    }

    /// The two take turns, so that whatever else the machine does falls on both. Each figure is a median.
    pub fn in_turn(
        &self,
        one: impl Fn() -> Result<Cost>,
        other: impl Fn() -> Result<Cost>,
    ) -> Result<[Cost; 2]> {
        let rounds = (0..=self.runs).map(|_| Ok([one()?, other()?])).collect::<Result<Vec<_>>>()?;
        Ok([0, 1].map(|side| {
            let (mut times, mut sizes): (Vec<_>, Vec<_>) =
                rounds[1..].iter().map(|it| (it[side].seconds, it[side].mebibytes)).unzip();
            times.sort_by(f64::total_cmp);
            sizes.sort_unstable();
            Cost { seconds: times[self.runs / 2], mebibytes: sizes[self.runs / 2] }
        }))
    }
}
