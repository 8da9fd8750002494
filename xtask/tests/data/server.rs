//! A loopback server that misbehaves on request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use xtask::data::{Downloader, Store};

pub enum Reply {
    Whole(Vec<u8>),
    /// Promises all of it, sends half and hangs up.
    Cut(Vec<u8>),
    /// Promises all of it, sends half and says no more.
    Stall(Vec<u8>),
    Status(u16),
    Redirect(String),
    HangUp,
}

pub struct Server {
    address: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `reply` is given the path, and the number of earlier requests for it.
    pub fn start(reply: impl Fn(&str, usize) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}/", listener.local_addr().unwrap());
        let server = Self { address, requests: Arc::default() };
        let requests = Arc::clone(&server.requests);
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let lines = BufReader::new(&connection).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let path = head[0].split(' ').nth(1).unwrap();
                let mut requests = requests.lock().unwrap();
                let reply = reply(path, requests.iter().filter(|seen| *seen == path).count());
                requests.push(path.to_owned());
                thread::spawn(|| send(connection, reply));
            }
        });
        server
    }

    pub fn requests(&self) -> usize {
        self.requests.lock().unwrap().len()
    }

    /// A store that knows no address but this server's.
    pub fn store(&self, cache: &Path) -> Store {
        let downloader = Downloader::new(Some(&self.address), Duration::from_secs(3));
        Store::downloading(downloader, cache).unwrap()
    }
}

fn send(mut connection: TcpStream, reply: Reply) {
    let (status, header, body) = match &reply {
        Reply::Whole(body) | Reply::Cut(body) | Reply::Stall(body) => {
            (200, String::new(), &body[..])
        }
        Reply::Status(status) => (*status, String::new(), &[][..]),
        Reply::Redirect(path) => (302, format!("Location: {path}\r\n"), &[][..]),
        Reply::HangUp => return,
    };
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status} X\r\n{header}Content-Length: {length}\r\nConnection: close\r\n\r\n"
    );
    let sent = if matches!(reply, Reply::Whole(_)) { body } else { &body[..length / 2] };
    connection.write_all(&[head.as_bytes(), sent].concat()).ok();
    if matches!(reply, Reply::Stall(_)) {
        connection.read_to_end(&mut Vec::new()).ok();
    }
}
