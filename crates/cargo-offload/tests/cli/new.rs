use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use toml_edit::DocumentMut;

use crate::{Place, TOOL, assert_fails, assert_mentions, checkout, output};

/// The keys and values of each of a package's three dependencies on Offload.
fn sources(place: &Place, dir: &str) -> [Vec<(String, String)>; 3] {
    let manifest: DocumentMut = place.read(&format!("{dir}/Cargo.toml")).parse().unwrap();
    let tables = ["dependencies", "dependencies", "build-dependencies"];
    let names = ["offload", "offload-kernel", "offload-build"];
    [0, 1, 2].map(|at| {
        let source = manifest[tables[at]][names[at]].as_inline_table().unwrap();
        source.iter().map(|(key, value)| (key.into(), value.as_str().unwrap().into())).collect()
    })
}

fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect()
}

#[test]
fn a_tool_that_was_not_installed_points_to_its_checkout() {
    let place = Place::new();
    output(&mut place.tool("new deep/my-demo"));
    let path = checkout().join("crates/offload-build");
    assert_eq!(sources(&place, "deep/my-demo")[2], pairs(&[("path", path.to_str().unwrap())]));
    assert_mentions(&place.read("deep/my-demo/src/main.rs"), &["#[kernel]", "fn main", "#[test]"]);
    assert_eq!(fs::read_dir(place.path("deep/my-demo/src")).unwrap().count(), 1);
}

#[test]
fn an_installed_tool_points_to_what_cargo_recorded() {
    let place = Place::new();
    // In the same file system as the tool, so that a link can stand for a copy.
    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let tool = root.path().join("bin/cargo-offload");
    fs::create_dir(tool.parent().unwrap()).unwrap();
    fs::hard_link(TOOL, &tool).unwrap();
    let new = |name: &str, source: &str| {
        let record = format!(
            "[v1]\n\"cargo-offload-other 1.0.0 (git+file:///other#0)\" = [\"other\"]\n\
             \"cargo-offload 0.1.0 ({source})\" = [\"cargo-offload\"]\n"
        );
        fs::write(root.path().join(".crates.toml"), record).unwrap();
        place.copy_of_tool(&tool, &format!("new {name}"))
    };

    output(&mut new("plain", "git+file:///a%20b#0123"));
    assert_eq!(sources(&place, "plain")[0], pairs(&[("git", "file:///a%20b")]));
    output(&mut new("pinned", "git+ssh://git@example.org/o?rev=fix%2F%C3%A9#0123"));
    let pinned = pairs(&[("git", "ssh://git@example.org/o"), ("rev", "fix/é")]);
    assert_eq!(sources(&place, "pinned"), [(); 3].map(|()| pinned.clone()));

    for name in ["offload", "offload-build", "cargo-offload"] {
        place.write(&format!("copy/crates/{name}/Cargo.toml"), "");
    }
    let crates = place.path("copy/crates").canonicalize().unwrap().display().to_string();
    output(&mut new("local", &format!("path+file://{}/cargo-offload", crates.replace(' ', "%20"))));
    assert_eq!(sources(&place, "local")[0], pairs(&[("path", &format!("{crates}/offload"))]));
    assert_fails(&mut new("lost", "path+file:///moved/away"), 1, "give --git URL or --path DIR");
}

#[test]
fn urls_and_paths_stay_text() {
    let place = Place::new();
    let odd = "a\"b\\c'''\n[package]";
    let url = format!("file:///{odd}");
    output(place.tool("new by-git").args(["--git", &url, "--branch", odd]));
    assert_eq!(sources(&place, "by-git")[1], pairs(&[("git", &url), ("branch", odd)]));

    for name in ["offload", "offload-build"] {
        place.write(&format!("{odd}/crates/{name}/Cargo.toml"), "");
    }
    output(place.tool("new by-path --path").arg(odd));
    let path = place.path(odd).canonicalize().unwrap().join("crates/offload");
    assert_eq!(sources(&place, "by-path")[0], pairs(&[("path", path.to_str().unwrap())]));
}

#[test]
fn inside_a_workspace_the_package_becomes_a_member() {
    let place = Place::new();
    place.write(
        "Cargo.toml",
        "[workspace]\nresolver = \"3\"\n[workspace.lints.rust]\nunsafe_code = \"deny\"\n",
    );
    output(place.tool("new --name kernels").arg("any name"));
    let mut metadata = Command::new(env!("CARGO"));
    metadata.current_dir(place.path("")).args(["metadata", "--no-deps", "--format-version=1"]);
    let package = &crate::json(&mut metadata)["packages"][0];
    assert_eq!(package["name"], "kernels");
    assert_eq!(package["dependencies"].as_array().unwrap().len(), 3);
}

#[test]
fn bad_names_and_sources_leave_nothing_behind() {
    let place = Place::new();
    for name in ["1st", "a b", "a\"b", "é", "_", "offload-kernel", "std", "gen", ""] {
        assert_fails(place.tool("new dir --name").arg(name), 1, "cannot name a package");
    }
    for name in ["fn", "test", "build"] {
        assert_fails(place.tool("new").arg(name), 1, name);
    }
    assert_fails(&mut place.tool("new a --path ."), 1, "not a checkout of Offload");
    assert_fails(&mut place.tool("new a --git ../offload"), 1, "file:///");
    assert_fails(&mut place.tool("new a --rev 1"), 2, "--git");
    assert_fails(&mut place.tool("new a --git file:///a --path ."), 2, "cannot be used with");
    assert_fails(
        &mut place.tool("new a --git file:///a --tag 1 --rev 2"),
        2,
        "cannot be used with",
    );
    assert_eq!(fs::read_dir(place.path("")).unwrap().count(), 0);
}

#[test]
fn nothing_is_overwritten() {
    let place = Place::new();
    place.write("dir/src/lib.rs", "mine");
    place.write("file", "mine");
    symlink("nowhere", place.path("link")).unwrap();
    for name in ["dir", "file", "link", "."] {
        assert_fails(place.tool("new").arg(name), 1, "exists already");
    }
    assert_eq!([place.read("dir/src/lib.rs"), place.read("file")], ["mine"; 2]);
}
