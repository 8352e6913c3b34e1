//! Carries lines between the client and the server, and answers those that are not JSON. `rmcp` drops them
//! in silence, which leaves their sender waiting.

use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde_json::{Value, json};
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;

const BUFFER: usize = 64 << 10;

/// What the server reads and writes, and a task that ends once all that it wrote has been printed.
pub fn open() -> ((DuplexStream, DuplexStream), JoinHandle<io::Result<()>>) {
    let ((input, to_server), (output, from_server)) = (io::duplex(BUFFER), io::duplex(BUFFER));
    let stdout = Arc::new(Mutex::new(io::stdout()));
    tokio::spawn(forward_requests(to_server, stdout.clone()));
    ((input, output), tokio::spawn(forward_replies(from_server, stdout)))
}

async fn forward_requests(mut server: DuplexStream, stdout: Arc<Mutex<Stdout>>) -> io::Result<()> {
    let (mut stdin, mut is_at_start) = (BufReader::new(io::stdin()), true);
    loop {
        let mut part = Vec::new();
        if (&mut stdin).take(DEFAULT_MAX_LINE_LENGTH as u64).read_until(b'\n', &mut part).await? == 0 {
            return Ok(());
        }
        // A line that is too long goes on in parts, for `rmcp` to refuse.
        let is_at_end = part.ends_with(b"\n") || part.len() < DEFAULT_MAX_LINE_LENGTH;
        match syntax_error(&part).filter(|_| is_at_start && is_at_end) {
            Some(error) => {
                let error = ErrorData::parse_error(format!("Parse error: {error}."), None);
                let reply = json!({"jsonrpc": "2.0", "id": null, "error": error});
                print(&stdout, format!("{reply}\n").as_bytes()).await?;
            }
            None => server.write_all(&part).await?,
        }
        is_at_start = is_at_end;
    }
}

fn syntax_error(line: &[u8]) -> Option<serde_json::Error> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    serde_json::from_slice::<Value>(line).err().filter(|_| !line.is_empty())
}

async fn forward_replies(server: DuplexStream, stdout: Arc<Mutex<Stdout>>) -> io::Result<()> {
    let (mut server, mut line) = (BufReader::new(server), Vec::new());
    while server.read_until(b'\n', &mut line).await? > 0 {
        print(&stdout, &line).await?;
        line.clear();
    }
    Ok(())
}

async fn print(stdout: &Mutex<Stdout>, line: &[u8]) -> io::Result<()> {
    let mut stdout = stdout.lock().await;
    stdout.write_all(line).await?;
    stdout.flush().await
}
