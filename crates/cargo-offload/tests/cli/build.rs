use crate::{Place, assert_fails};

#[test]
fn what_cannot_be_built_is_named() {
    let place = Place::new();
    place.write("notes.txt", "");
    place.write("plain/Cargo.toml", "[package]\nname = \"plain\"\nedition = \"2024\"\n");
    place.write("plain/src/lib.rs", "");
    assert_fails(&mut place.tool("build"), 1, "could not find `Cargo.toml`");
    assert_fails(&mut place.tool("build gone.rs"), 1, "cannot open gone.rs");
    assert_fails(&mut place.tool("build notes.txt"), 1, "notes.txt is not a directory");
    assert_fails(&mut place.tool("build plain/src"), 1, "`plain` does not build kernels");
    assert_fails(&mut place.tool("build plain --targets sm90"), 2, "unknown target \"sm90\"");
    assert_fails(&mut place.tool("build plain --path ."), 1, "are for a lone .rs file");
    assert_fails(&mut place.tool("build plain/src/lib.rs -F a"), 1, "are for a Rust package");

    place.write("Cargo.toml", "[workspace]\nresolver = \"3\"\nmembers = [\"plain\"]\n");
    assert_fails(&mut place.tool("build"), 1, "give --package and one of plain");
    assert_fails(&mut place.tool("build -p other"), 1, "no member \"other\"");
}

#[test]
fn an_unfit_output_is_refused_before_anything_is_built() {
    let place = Place::new();
    place.write("a.rs", "mine");
    assert_fails(&mut place.tool("build a.rs -o a.rs"), 1, "is not an image");
    assert_fails(&mut place.tool("build a.rs -o gone/a.image"), 1, "does not exist");
    assert_fails(&mut place.tool("build a.rs -o ."), 1, "it is a directory");
    assert_eq!(place.read("a.rs"), "mine");
}
