//! Fetching the pinned build: once, under a temporary name, and given its real one only if its hash is right.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::pin::{Build, ORIGIN, VERSION};
use crate::base::error::{Error, Result};
use crate::base::http::{self, without_credentials};
use crate::base::progress::Progress;

pub fn ensure(build: &Build, mirror: Option<&str>, path: PathBuf, progress: &Progress) -> Result<PathBuf> {
    if path.is_file() {
        return Ok(path);
    }
    let url = build.url(mirror.unwrap_or(ORIGIN));
    let shown = without_credentials(&url);
    let target = path.display();
    progress.announce(&format!(
        "downloading trace_processor {VERSION} once, {:.1} MB\n  from {shown}\n  into {target}",
        build.size as f64 / 1e6
    ));
    fetch(build, &url, &path, progress).map_err(|cause| {
        let remedy = format!(
            "Any one of these gets round it:\n  - a network that reaches {shown}; behind a proxy, set HTTPS_PROXY\n  - a mirror, in toolchain.tp_mirror or DEFROST_TP_MIRROR\n  \
             - a copy of {target} from another {} machine, under the same name\n  - a binary of your own, with --tp-binary\n  - the built-in engine, which needs none and does all but SQL",
            build.platform
        );
        Error::new(format!("trace_processor {VERSION} could not be downloaded: {}", without_credentials(&cause.to_string())), remedy)
    })?;
    Ok(path)
}

fn fetch(build: &Build, url: &str, path: &Path, progress: &Progress) -> Result<(), Box<dyn std::error::Error>> {
    let agent: ureq::Agent = http::settings(&url.parse()?, progress)
        .timeout_connect(Some(Duration::from_secs(20)))
        .timeout_recv_response(Some(Duration::from_secs(30)))
        .timeout_global(Some(Duration::from_secs(900)))
        .build()
        .into();
    let (sender, pieces) = mpsc::channel();
    let request = agent.get(url);
    let most = build.size + 1;
    // A read cannot be interrupted, so a stalled one is left behind on its thread.
    let reader = std::thread::spawn(move || forward(request.call()?.into_body().into_reader().take(most), &sender));
    // The whole file is held until it is known to be right, so that no interruption can leave part of one behind.
    let mut bytes = Vec::new();
    loop {
        match pieces.recv_timeout(Duration::from_millis(50)) {
            Ok(piece) => bytes.extend(piece),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        progress.advance("Downloading trace_processor", bytes.len() as u64, build.size)?;
    }
    reader.join().map_err(|_| "the download stopped")??;
    let found = hex::encode(Sha256::digest(&bytes));
    if found != build.sha256 {
        return Err(
            format!("the {} bytes that arrived have the SHA-256 {found}, not {}", bytes.len(), build.sha256).into()
        );
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut copy = tempfile::NamedTempFile::new_in(folder)?;
    copy.write_all(&bytes)?;
    #[cfg(unix)]
    copy.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    copy.as_file().sync_all()?;
    // Another run may have got there first, with the same bytes.
    Ok(copy
        .into_temp_path()
        .persist(path)
        .or_else(|failure| if path.is_file() { Ok(()) } else { Err(failure.error) })?)
}

fn forward(mut body: impl Read, pieces: &Sender<Vec<u8>>) -> Result<(), ureq::Error> {
    let mut buffer = [0; 64 << 10];
    while let count @ 1.. = body.read(&mut buffer)? {
        if pieces.send(buffer[..count].to_vec()).is_err() {
            break;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;

    const GOOD: &[u8] = b"#!/bin/sh\n";

    /// Answers this many requests on loopback, all at once, promising the good file's length and sending `body`.
    fn serve(body: &'static [u8], requests: usize) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://user:secret@{}/mirror", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().take(requests).flatten().collect::<Vec<_>>() {
                let request: Vec<_> = BufReader::new(&stream)
                    .lines()
                    .map_while(|line| line.ok().filter(|line| !line.is_empty()))
                    .collect();
                assert!(request[0].starts_with("GET /mirror/v56.1/test/trace_processor_shell"));
                stream
                    .write_all(
                        &[format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", GOOD.len()).as_bytes(), body]
                            .concat(),
                    )
                    .unwrap();
            }
        });
        address
    }

    fn download(mirror: &str, folder: &Path) -> Result<PathBuf> {
        let build = Build { platform: "test", size: GOOD.len() as u64, sha256: &hex::encode(Sha256::digest(GOOD)) };
        ensure(&build, Some(mirror), folder.join("shell"), &Progress::silent())
    }

    #[test]
    fn two_runs_at_once_leave_one_good_file_and_a_third_asks_for_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mirror = serve(GOOD, 2);
        std::thread::scope(|scope| {
            [(); 2].map(|()| scope.spawn(|| download(&mirror, folder.path()).unwrap())).map(|run| run.join().unwrap())
        });
        assert_eq!(std::fs::read(download(&mirror, folder.path()).unwrap()).unwrap(), GOOD);
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_wrong_hash_or_a_cut_connection_leaves_nothing_and_names_the_ways_round() {
        for (body, cause) in [(&b"#!/bin/xx\n"[..], "have the SHA-256"), (b"#!/", "could not be downloaded")] {
            let folder = tempfile::tempdir().unwrap();
            let message = download(&serve(body, 1), folder.path()).unwrap_err().to_string();
            assert!(
                message.contains(cause) && message.contains("--tp-binary") && !message.contains("secret"),
                "{message}"
            );
            assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        }
    }

    #[test]
    fn a_stalled_download_can_be_cancelled() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mirror = format!("http://{}", listener.local_addr().unwrap());
        let folder = tempfile::tempdir().unwrap();
        let progress = Progress::silent();
        let build = Build { platform: "test", size: 9, sha256: "" };
        std::thread::scope(|scope| {
            let download = scope.spawn(|| ensure(&build, Some(&mirror), folder.path().join("shell"), &progress));
            let _unanswered = listener.accept().unwrap();
            progress.cancel();
            assert!(download.join().unwrap().unwrap_err().to_string().contains("cancelled"));
        });
    }
}
