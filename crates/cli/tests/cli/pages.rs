//! The HTML pages, in a real browser.

use std::io::Write;
use std::process::Command;

use crate::workbench::Workbench;

const HOSTILE: &str = "<script>console.log(1)</script><img src=x>";

/// The page's document once it has loaded, and what it logged. `None` if Chromium is not installed.
fn load(bench: &Workbench, page: &str) -> Option<(String, Vec<String>)> {
    let mut chromium = Command::new("chromium");
    chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .args(["--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr", "--dump-dom"])
        .arg(format!("--user-data-dir={}", bench.path("profile").display()))
        .arg(bench.path(page));
    // Chromium refuses to start its sandbox as root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&bench.path(page).metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let Ok(output) = chromium.output() else {
        assert!(std::env::var_os("CI").is_none(), "CI must have chromium on its PATH");
        writeln!(std::io::stderr(), "left out, as chromium is not installed: loading {page}").ok();
        return None;
    };
    let log = String::from_utf8_lossy(&output.stderr);
    let console = log.lines().filter(|line| line.contains(":CONSOLE")).map(str::to_owned).collect();
    Some((String::from_utf8(output.stdout).unwrap(), console))
}

#[test]
fn pages_stand_alone_and_keep_names_as_text() {
    let bench = Workbench::with_shop();
    bench.write("shop.csv", bench.read("shop.csv").replace("price", HOSTILE));
    bench.ok("run shop.csv --drop order --learner ftrl-adp --report run.html");
    let row = |n: usize| format!("{},{HOSTILE}{},{n}.5\n", n % 3, n % 3);
    bench
        .write("t.csv", format!("{HOSTILE},kind,price\n{}", (0..300).map(row).collect::<String>()));
    bench.ok("run t.csv --label kind --learner naive-bayes --report classes.html");
    bench.ok("run t.csv --learner rls --report numbers.html");
    let learners = format!("learners = ['pa1', {{ name = '{HOSTILE}', spec = 'cw' }}]");
    bench.write("e.toml", format!("title = '{HOSTILE}'\nstreams = [{{ name = '{HOSTILE}', generator = 'sea:rows=500' }}]\n{learners}"));
    bench.ok("experiment e.toml --out e");

    // Shows that the checks below would notice a script or a request.
    bench.write("unsafe.html", HOSTILE);
    let Some((document, console)) = load(&bench, "unsafe.html") else { return };
    assert!(document.contains("<script") && !console.is_empty());

    for (page, figures) in
        [("run.html", 4), ("e/report.html", 2), ("classes.html", 2), ("numbers.html", 3)]
    {
        let (document, console) = load(&bench, page).unwrap();
        assert_eq!(console, [""; 0], "{page}");
        assert_eq!(
            document.matches("<figure class=\"scroll").count()
                + document.matches("<figure class=\"wide").count(),
            figures,
            "{page}"
        );
        assert!(document.contains("&lt;script&gt;console.log(1)"), "{page}");
        for request in ["<script", "<img", "<iframe", "href=\"http", "@import", "url(http"] {
            assert!(!document.contains(request), "{page} has {request}");
        }
    }
}
