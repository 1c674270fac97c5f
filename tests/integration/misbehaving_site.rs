//! A web site on loopback that misbehaves on request and keeps a log of what it was asked. It
//! writes HTTP by hand, since a server library would refuse to get things this wrong.

use std::{
    collections::HashMap,
    io::{self, Write},
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use rustls::{crypto::CryptoProvider, pki_types::PrivatePkcs8KeyDer};
use termsift::crawl::{Networks, guarded_client};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    time::sleep,
};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

pub const ENGLISH: &str =
    "The brown planthopper feeds on the sap of rice plants and spreads the grassy stunt virus.";
pub const CHINESE: &str =
    "稻飞虱是水稻的主要害虫，成虫和若虫群集在稻丛下部刺吸汁液，严重时造成水稻枯死倒伏。";
const LAST_MODIFIED: &str = "Sun, 06 Nov 1994 08:49:37 GMT";

/// Self-signed for 127.0.0.1, with the Ed25519 key whose seed is 32 sevens.
pub const CERTIFICATE: &str = "\
    MIHsMIGfoAMCAQICAQEwBQYDK2VwMA8xDTALBgNVBAMMBHRlc3QwIBcNMDAwMTAxMDAwMDAwWhgPMjEyNjEyMTAwMjQyMTlaMA8x\
    DTALBgNVBAMMBHRlc3QwKjAFBgMrZXADIQDqSmxj4pxSCr71UHsTLsX5lUd2rr6+e5JCHuppFEbSLKMeMBwwCQYDVR0TBAIwADAP\
    BgNVHREECDAGhwR/AAABMAUGAytlcANBAChHuzqDIq+BPjT0MZNfU5oc/+GtvzwaVKcax/8UtPUHowKJX0fqpLZom33c4AbZGbl9\
    x38K+MS/xnQ3VKxFCw8=";

#[derive(Debug, Clone)]
pub struct Hit {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub at: Instant,
}

#[derive(Default)]
struct Log {
    hits: Vec<Hit>,
    open: usize,
}

pub struct Site {
    address: SocketAddr,
    log: Arc<Mutex<Log>>,
    _server: AbortOnDropHandle<()>,
}

impl Site {
    /// A site without a robots.txt.
    pub async fn start() -> Self {
        Self::at("127.0.0.1", "/status/404").await
    }

    /// `robots` is the file's text, or the path of a page to serve in its place.
    pub async fn at(ip: &str, robots: &str) -> Self {
        let listener = TcpListener::bind((ip, 0)).await.unwrap();
        let address = listener.local_addr().unwrap();
        let log = Arc::<Mutex<Log>>::default();
        let robots = robots.to_owned();
        let shared = log.clone();
        let server = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let log = shared.clone();
                let robots = robots.clone();
                log.lock().unwrap().open += 1;
                tokio::spawn(async move {
                    // The crawler hangs up on many of these pages.
                    let _ = serve(BufReader::new(stream), &log, &robots).await;
                    log.lock().unwrap().open -= 1;
                });
            }
        });
        Self {
            address,
            log,
            _server: AbortOnDropHandle::new(server),
        }
    }

    pub fn url(&self, path: &str) -> Url {
        format!("http://{}{path}", self.address).parse().unwrap()
    }

    pub fn urls(&self, paths: &[&str]) -> Vec<Url> {
        paths.iter().map(|path| self.url(path)).collect()
    }

    /// `count` different URLs of one page.
    pub fn many(&self, path: &str, count: usize) -> Vec<Url> {
        (0..count)
            .map(|number| self.url(&format!("{path}?{number}")))
            .collect()
    }

    pub fn hits(&self) -> Vec<Hit> {
        self.log.lock().unwrap().hits.clone()
    }

    pub fn paths(&self) -> Vec<String> {
        self.hits().into_iter().map(|hit| hit.path).collect()
    }

    /// The time from the first request to the last, and their number.
    pub fn span(&self) -> (Duration, usize) {
        let hits = self.hits();
        (hits[hits.len() - 1].at - hits[0].at, hits.len())
    }

    pub fn open_connections(&self) -> usize {
        self.log.lock().unwrap().open
    }
}

async fn serve(mut stream: BufReader<TcpStream>, log: &Mutex<Log>, robots: &str) -> io::Result<()> {
    const TLS_HANDSHAKE: u8 = 0x16;
    if stream
        .fill_buf()
        .await?
        .first()
        .is_none_or(|&byte| byte == TLS_HANDSHAKE)
    {
        return stream.write_all(&response(400, "", b"")).await;
    }
    let mut lines = (&mut stream).lines();
    let path = lines
        .next_line()
        .await?
        .unwrap_or_default()
        .split(' ')
        .nth(1)
        .unwrap_or_default()
        .to_owned();
    let mut headers = HashMap::new();
    while let Some((name, value)) = lines
        .next_line()
        .await?
        .unwrap_or_default()
        .split_once(": ")
    {
        headers.insert(name.to_lowercase(), value.to_owned());
    }
    let hit = Hit {
        path,
        headers,
        at: Instant::now(),
    };
    let earlier = {
        let hits = &mut log.lock().unwrap().hits;
        hits.push(hit.clone());
        hits.iter().filter(|other| other.path == hit.path).count() - 1
    };
    let path = match hit.path.as_str() {
        // A request made through a proxy.
        path if !path.starts_with('/') => "/",
        "/robots.txt" if robots.starts_with('/') => robots,
        "/robots.txt" => {
            return stream
                .write_all(&response(200, "", robots.as_bytes()))
                .await;
        }
        path => path.split('?').next().unwrap_or_default(),
    };
    match path {
        "/hang" => stream.read_u8().await.map(drop),
        "/endless" => {
            stream_forever(stream, &"# more and more\n".repeat(1000), Duration::ZERO).await
        }
        "/trickle" => stream_forever(stream, "a", Duration::from_millis(20)).await,
        _ => stream.write_all(&answer(path, &hit, earlier)).await,
    }
}

async fn stream_forever(
    mut stream: BufReader<TcpStream>,
    text: &str,
    pause: Duration,
) -> io::Result<()> {
    stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\nUser-agent: *\nDisallow: /private\n").await?;
    loop {
        stream.write_all(text.as_bytes()).await?;
        sleep(pause).await;
    }
}

/// `earlier` counts the earlier requests for the same URL.
fn answer(path: &str, hit: &Hit, earlier: usize) -> Vec<u8> {
    let page = |headers: &str| {
        response(
            200,
            &format!("Content-Type: text/html\r\n{headers}"),
            html(ENGLISH).as_bytes(),
        )
    };
    let redirect = |to: &str| response(302, &format!("Location: {to}\r\n"), b"");
    let has = |name: &str, value: &str| hit.headers.get(name).is_some_and(|sent| sent == value);
    let (name, argument) = path[1..].split_once('/').unwrap_or((&path[1..], ""));
    match name {
        "status" => response(argument.parse().unwrap(), "", b""),
        "once" if earlier == 0 => response(argument.parse().unwrap(), "", b""),
        "busy" if earlier == 0 => response(429, &format!("Retry-After: {argument}\r\n"), b""),
        "reset" if earlier == 0 => Vec::new(),
        "to" => redirect(argument),
        "ping" => redirect("/pong"),
        "pong" => redirect("/ping"),
        "deeper" => redirect(&format!("/deeper/{argument}x")),
        "etag" if has("if-none-match", "\"1\"") => response(304, "", b""),
        "etag" => page("ETag: \"1\"\r\n"),
        "dated" if has("if-modified-since", LAST_MODIFIED) => response(304, "", b""),
        "dated" => page(&format!("Last-Modified: {LAST_MODIFIED}\r\n")),
        "changing" => response(
            200,
            &format!("ETag: \"{earlier}\"\r\n"),
            format!("{ENGLISH} v{earlier}").as_bytes(),
        ),
        "rules" => response(200, "", b"User-agent: *\nDisallow: /private"),
        "short" => b"HTTP/1.1 200 OK\r\nContent-Length: 9000\r\n\r\n<p>The brown".into(),
        "noise" => b"\x00\x01 this is not HTTP\r\n\r\n".into(),
        "gzip" => response(
            200,
            "Content-Encoding: gzip\r\n",
            &gzip(html(ENGLISH).as_bytes()),
        ),
        "bomb" => response(
            200,
            "Content-Encoding: gzip\r\n",
            &gzip(&vec![b' '; 4 << 20]),
        ),
        "bad-gzip" => page("Content-Encoding: gzip\r\n"),
        "image" => response(200, "Content-Type: image/png\r\n", b"\x89PNG\r\n\x1a\n"),
        "soft-404" => response(
            200,
            "Content-Type: text/html\r\n",
            b"<title>Page not found</title><p>Sorry.</p>",
        ),
        "charset" => {
            let (actual, label) = argument.split_once('/').unwrap();
            let text = html(CHINESE).replace("<head>", &format!("<head><meta charset={label}>"));
            let bytes = encoding_rs::Encoding::for_label(actual.as_bytes())
                .unwrap()
                .encode(&text)
                .0;
            response(
                200,
                &format!("Content-Type: text/html; charset={label}\r\n"),
                &bytes,
            )
        }
        _ => page(""),
    }
}

fn html(sentence: &str) -> String {
    format!(
        "<html><head><title>Pests</title></head><body><article><p>{}</p></article></body></html>",
        sentence.repeat(4)
    )
}

fn response(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    let head = format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The address of a page on an HTTPS server whose certificate is `CERTIFICATE`.
pub fn self_signed_site() -> Url {
    const PKCS8_ED25519: &[u8] =
        b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
    let key = PrivatePkcs8KeyDer::from([PKCS8_ED25519, &[7; 32]].concat());
    let certificate = BASE64_STANDARD.decode(CERTIFICATE).unwrap();
    // Making a client installs the process's provider.
    drop(guarded_client(&Networks::default()));
    let provider = CryptoProvider::get_default().unwrap().clone();
    let builder = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let config = builder
        .with_no_client_auth()
        .with_single_cert(vec![certificate.into()], key.into());
    let config = Arc::new(config.unwrap());
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/page", listener.local_addr().unwrap())
        .parse()
        .unwrap();
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = rustls::StreamOwned::new(
                rustls::ServerConnection::new(config.clone()).unwrap(),
                socket,
            );
            // The end of the request's head, unless the client has refused the certificate.
            if io::BufRead::lines(&mut stream)
                .map_while(Result::ok)
                .any(|line| line.is_empty())
            {
                _ = stream
                    .write_all(&response(200, "", html(ENGLISH).as_bytes()))
                    .and_then(|()| stream.flush());
            }
        }
    });
    url
}
