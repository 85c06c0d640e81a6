//! A loopback HTTP server that logs what it is asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    /// Of the query, or of a form.
    pub parameters: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Json(Value, Vec<(&'static str, String)>),
    /// A status, headers and any body.
    Other(u16, Vec<(&'static str, String)>, String),
    /// Promises more than it sends.
    Cut,
    Never,
}

pub struct Server {
    pub address: String,
    log: Arc<Mutex<Vec<(Request, Answer)>>>,
}

impl Request {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.parameters.iter().chain(&self.headers).find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn read(stream: &TcpStream) -> Self {
        let mut reader = BufReader::new(stream);
        let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let [method, target, _] = head[0].split(' ').collect::<Vec<_>>()[..] else { panic!("{head:?}") };
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let header = |line: &String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
        let headers = head[1..].iter().filter_map(header).collect();
        let mut request = Self { method: method.to_owned(), path: path.to_owned(), parameters: Vec::new(), headers };
        let mut form = query.to_owned();
        reader
            .take(request.get("content-length").map_or(0, |length| length.parse().unwrap()))
            .read_to_string(&mut form)
            .unwrap();
        let decoded =
            |text: &str| percent_encoding::percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned();
        let pairs = form.split('&').filter_map(|pair| pair.split_once('='));
        request.parameters = pairs.map(|(key, value)| (decoded(key), decoded(value))).collect();
        request
    }
}

impl Answer {
    pub fn status(status: u16, body: Value) -> Self {
        Self::Other(status, vec![("Retry-After", "0".to_owned())], body.to_string())
    }

    fn send(self, mut stream: TcpStream) {
        let (status, headers, body) = match self {
            Self::Json(json, headers) => (200, headers, json.to_string()),
            Self::Other(status, headers, body) => (status, headers, body),
            Self::Cut => return drop(write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{{")),
            Self::Never => return drop(stream.read(&mut [0])),
        };
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let _ = write!(
            stream,
            "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n{body}",
            body.len()
        );
    }
}

impl Server {
    /// `answer` also gets the number of earlier requests.
    pub fn start(answer: impl Fn(&Request, usize) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: format!("http://{}", listener.local_addr().unwrap()), log: Arc::default() };
        let log = server.log.clone();
        std::thread::spawn(move || {
            for (number, stream) in listener.incoming().flatten().enumerate() {
                let request = Request::read(&stream);
                let answer = answer(&request, number);
                log.lock().unwrap().push((request, answer.clone()));
                std::thread::spawn(move || answer.send(stream));
            }
        });
        server
    }

    pub fn exchanges(&self) -> Vec<(Request, Answer)> {
        self.log.lock().unwrap().clone()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.exchanges().into_iter().map(|(request, _)| request).collect()
    }
}
