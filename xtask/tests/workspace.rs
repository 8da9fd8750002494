//! Rules of the workspace's manifest that only packaging would otherwise bring to light.

#[test]
fn our_crates_require_each_other_at_exactly_this_version() {
    let manifest: toml::Table = toml::from_str(include_str!("../../Cargo.toml")).unwrap();
    let dependencies = manifest["workspace"]["dependencies"].as_table().unwrap();
    let ours = dependencies.values().filter(|dependency| dependency.get("path").is_some());
    let mut versions: Vec<&str> =
        ours.filter_map(|dependency| dependency.get("version")?.as_str()).collect();
    versions.dedup();
    assert_eq!(versions, [concat!("=", env!("CARGO_PKG_VERSION"))]);
}
