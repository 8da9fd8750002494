//! Finding, downloading and unpacking. Every download here is from the test's own loopback server.

mod server;

use std::fs;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use server::{Reply, Server};
use tempfile::tempdir;
use xtask::data::{Checksum, Manifest, Source, Store};

const ROWS: &str = "1 0:1 612:0.5\n0 3:1\n";

fn source(name: &str) -> Source {
    Manifest::builtin().sources().find(|source| source.name == name).unwrap().clone()
}

/// Airline's entry, with the id that `git hash-object` gives the made-up `ROWS`.
fn small_airline() -> Source {
    let checksum = Some(Checksum::GitBlob("c259a3f4e1b6cf2b68d039ec7ec6d1295173a60c".to_owned()));
    Source { checksum, ..source("airline") }
}

/// Made-up days in the layout of URL's archive, in the order of their names and not of their numbers.
fn small_url_archive(days: usize) -> Vec<u8> {
    let mut days: Vec<_> = (0..days).map(|day| day.to_string()).collect();
    days.sort();
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for day in days {
        let text = format!("+1 1:{day}\n-1 3231961:1");
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive
            .append_data(&mut header, format!("url_svmlight/Day{day}.svm"), text.as_bytes())
            .unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

fn files_in(cache: &Path) -> usize {
    ["downloads", "streams"]
        .map(|name| fs::read_dir(cache.join(name)).unwrap().count())
        .iter()
        .sum()
}

#[test]
fn passing_faults_are_retried_and_a_file_is_fetched_once() {
    let faults: [fn() -> Reply; 4] = [
        || Reply::Cut(ROWS.into()),
        || Reply::Stall(ROWS.into()),
        || Reply::Status(503),
        || Reply::Redirect("/moved".into()),
    ];
    for fault in faults {
        let server = Server::start(move |path, earlier| match (path, earlier) {
            ("/airlines.txt", 0) => fault(),
            _ => Reply::Whole(ROWS.into()),
        });
        let cache = tempdir().unwrap();
        for _ in 0..2 {
            let unpacked = server.store(cache.path()).get(&small_airline()).unwrap();
            assert_eq!(fs::read_to_string(unpacked.path).unwrap(), ROWS);
            assert_eq!(server.requests(), 2);
        }
    }
}

#[test]
fn a_failed_download_leaves_nothing_and_says_what_to_fetch() {
    let check = |reply: fn() -> Reply, requests: usize, cause: &str| {
        let (server, cache) = (Server::start(move |_, _| reply()), tempdir().unwrap());
        let message = server.store(cache.path()).get(&small_airline()).unwrap_err().to_string();
        let target = cache.path().join("downloads").join("airlines.txt");
        for part in [cause, &source("airline").url, &target.to_string_lossy()] {
            assert!(message.contains(part), "{message}");
        }
        assert_eq!((server.requests(), files_in(cache.path())), (requests, 0), "{message}");
    };
    check(|| Reply::Cut(ROWS.into()), 3, "download failed");
    check(|| Reply::Status(404), 1, "404");
    check(|| Reply::Whole("<html>".into()), 1, "wrong checksum");
    check(|| Reply::Redirect("/airlines.txt".into()), 11, "redirects");
}

#[test]
fn a_host_that_never_answers_is_tried_for_one_file_only() {
    for (reply, requests) in [((|| Reply::HangUp) as fn() -> Reply, 3), (|| Reply::Status(404), 14)]
    {
        let (server, cache) = (Server::start(move |_, _| reply()), tempdir().unwrap());
        let mut store = server.store(cache.path());
        assert!(Manifest::builtin().sources().all(|source| store.get(source).is_err()));
        assert_eq!(server.requests(), requests);
    }
}

#[test]
fn damaged_files_in_the_cache_are_replaced() {
    let (server, cache) = (Server::start(|_, _| Reply::Whole(ROWS.into())), tempdir().unwrap());
    let mut store = server.store(cache.path());
    for damaged in ["downloads/airlines.txt", "streams/airline.txt"] {
        fs::write(cache.path().join(damaged), "1 0:").unwrap();
        assert_eq!(fs::read_to_string(store.get(&small_airline()).unwrap().path).unwrap(), ROWS);
    }
    assert_eq!(server.requests(), 1);
}

#[test]
fn a_local_folder_is_checked_and_the_cache_never_stands_in_for_it() {
    let (folder, cache) = (tempdir().unwrap(), tempdir().unwrap());
    let file = folder.path().join("airlines.txt");
    assert!(Store::local(&file, cache.path()).is_err());
    let mut store = Store::local(folder.path(), cache.path()).unwrap();
    fs::write(&file, ROWS).unwrap();
    store.get(&small_airline()).unwrap();
    assert!(store.get(&source("airline")).unwrap_err().damaged);
    fs::remove_file(&file).unwrap();
    assert!(!store.get(&small_airline()).unwrap_err().damaged);
}

#[test]
fn url_is_its_first_days_in_order_and_must_have_the_papers_rows() {
    let get = |archive: Vec<u8>, rows| {
        let server = Server::start(move |_, _| Reply::Whole(archive.clone()));
        let cache = tempdir().unwrap();
        let outcome = server.store(cache.path()).get(&Source { rows, ..source("url") });
        assert!(outcome.is_ok() || files_in(cache.path()) == 0);
        outcome.map(|file| fs::read_to_string(file.path).unwrap()).map_err(|e| e.to_string())
    };
    let expected: String = (0..31).map(|day| format!("+1 1:{day}\n-1 3231961:1\n")).collect();
    let whole = small_url_archive(121);
    assert_eq!(get(whole.clone(), 62).unwrap(), expected);
    assert!(get(whole[..whole.len() - 4].to_vec(), 62).unwrap_err().contains("cannot unpack"));
    assert!(get(whole, 616_000).unwrap_err().contains("62 rows where 616000"));
    assert!(get(small_url_archive(30), 62).unwrap_err().contains("no url_svmlight/Day30.svm"));
}

#[test]
fn the_published_files_arrive_through_redirects_and_cuts() {
    let Some(data) = test_data::folder("downloading the published files") else { return };
    let streams = data.join("streams");
    let served = streams.clone();
    let server = Server::start(move |path, earlier| match path.strip_prefix("/moved/") {
        None => Reply::Redirect(format!("/moved{path}")),
        Some(name) => match fs::read(served.join(name)) {
            Ok(bytes) if earlier == 0 => Reply::Cut(bytes),
            Ok(bytes) => Reply::Whole(bytes),
            Err(_) => Reply::Status(404),
        },
    });
    let cache = tempdir().unwrap();
    let mut store = server.store(cache.path());
    for source in Manifest::builtin().sources() {
        let outcome = store.get(source);
        if streams.join(source.file()).exists() {
            let text = fs::read_to_string(outcome.unwrap().path).unwrap();
            let header = u64::from(source.layout.extension() == "csv");
            assert_eq!(text.lines().count() as u64, header + source.rows, "{}", source.name);
        } else {
            assert!(outcome.unwrap_err().to_string().contains("404"));
        }
    }
}
