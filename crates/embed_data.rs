//! The build script of each language that ships summaries. It copies the crate's `data` folder to `OUT_DIR`,
//! with the summaries deflated, so that they are text in the repository and small in the program.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=data");
    let copy = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it")).join("data");
    if copy.exists() {
        fs::remove_dir_all(&copy)?;
    }
    copy_folder(Path::new("data"), &copy)
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        if source.is_dir() {
            copy_folder(&source, &target)?;
        } else if from.ends_with("libraries") {
            fs::write(target, miniz_oxide::deflate::compress_to_vec(&fs::read(source)?, 6))?;
        } else {
            fs::copy(source, target)?;
        }
    }
    Ok(())
}
