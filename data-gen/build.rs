//! Lists the stream definitions in this folder, so that adding a file adds a stream.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=.");
    let mut names = Vec::new();
    for entry in fs::read_dir(".")? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        names.extend(file.strip_suffix(".toml").filter(|&name| name != "Cargo").map(str::to_owned));
    }
    names.sort();
    let pair = |name| {
        format!(r#"("{name}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/{name}.toml"))),"#)
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("streams.rs"), format!("&[{}]", names.iter().map(pair).collect::<String>()))
}
