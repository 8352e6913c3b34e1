//! An HTTP server on loopback that gives its replies in order.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone)]
pub enum Reply {
    /// A status, any lines of headers, and a body.
    With(u16, &'static str, String),
    /// It keeps the connection open, and says nothing.
    Hang,
    /// It closes the connection.
    Crash,
}

pub struct Request {
    /// The first line and the headers, in lower case.
    pub head: Vec<String>,
    pub body: Value,
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

fn read(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let head = Vec::from_iter(
        (&mut reader).lines().map(|it| it.unwrap().to_lowercase()).take_while(|it| !it.is_empty()),
    );
    let length = head.iter().find_map(|it| it.strip_prefix("content-length: ")).unwrap().parse().unwrap();
    Request { head, body: serde_json::from_reader(reader.take(length)).unwrap() }
}

impl Server {
    /// The last reply is repeated.
    pub fn start(replies: Vec<Reply>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            let mut hanging = Vec::new();
            for (at, mut stream) in listener.incoming().flatten().enumerate() {
                requests.lock().unwrap().push(read(&stream));
                match &replies[at.min(replies.len() - 1)] {
                    Reply::With(status, headers, body) => {
                        _ = write!(
                            stream,
                            "HTTP/1.1 {status} X\r\n{headers}content-length: {}\r\nconnection: close\r\n\r\n{body}",
                            body.len()
                        );
                    }
                    Reply::Hang => hanging.push(stream),
                    Reply::Crash => {}
                }
            }
        });
        server
    }

    /// Those since the last call.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}
