//! Where text goes. Styles are stripped unless a terminal wants them; `NO_COLOR` says it does not.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anstream::adapter::strip_str;
use arrears_workflows::{Error, Folders, Result, write_output};

use crate::args::Format;

pub fn to_stdout(format: Format, text: &str) -> Result<()> {
    match format {
        Format::Text => explain(write(anstream::stdout().lock(), text.as_bytes())),
        // These have no styles, and can be megabytes long.
        _ => bytes_to_stdout(text.as_bytes()),
    }
}

pub fn bytes_to_stdout(bytes: &[u8]) -> Result<()> {
    explain(write(io::stdout().lock(), bytes))
}

pub fn stdout_is_a_file() -> bool {
    #[cfg(unix)]
    let stdout = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let stdout = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    stdout.and_then(|it| File::from(it).metadata()).is_ok_and(|it| it.is_file())
}

fn explain(written: io::Result<()>) -> Result<()> {
    match written {
        // A reader that leaves early, like `head`, has what it wanted.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::new(
            format!("Cannot write to stdout: {error}."),
            "Check where the output is redirected, or use `-o FILE`.",
        )),
        _ => Ok(()),
    }
}

pub fn to_file(folders: &Folders, file: &Path, format: Format, text: &str) -> Result<()> {
    match format {
        Format::Text => write_output(folders, file, strip_str(text).to_string().as_bytes()),
        _ => write_output(folders, file, text.as_bytes()),
    }
}

pub fn to_stderr(text: &str) {
    // There is nowhere left to report a failure.
    let _ = write(anstream::stderr().lock(), text.as_bytes());
}

fn write(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    stream.write_all(bytes)?;
    stream.flush()
}
