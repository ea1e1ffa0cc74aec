//! A directory of packages, and the Cargo and Git commands that the tests run in it.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, io};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::sources::BUILD_SCRIPT;

/// What all sandboxes share: the target directory, Cargo's home and a repository of Offload.
const SHARED: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/packaging");

/// One instruction set is enough where a test is not about the targets.
const QUICK_TARGET: &str = if cfg!(target_arch = "aarch64") { "armv8-a" } else { "x86-64" };

pub(crate) struct Sandbox {
    root: PathBuf,
    pub(crate) offload_url: &'static str,
    _turn: File,
}

/// A finished command.
pub(crate) struct Finished {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    /// Its packages get Offload from a repository of only the crates, which changes seldom.
    pub(crate) fn new(name: &str) -> Self {
        static URL: OnceLock<String> = OnceLock::new();
        Self::with_offload(name, || URL.get_or_init(publish_crates))
    }

    /// Its packages get Offload from [`whole_repository`].
    pub(crate) fn with_whole_repository(name: &str) -> Self {
        static URL: OnceLock<String> = OnceLock::new();
        Self::with_offload(name, || URL.get_or_init(publish_whole))
    }

    fn with_offload(name: &str, url: impl FnOnce() -> &'static String) -> Self {
        fs::create_dir_all(SHARED).unwrap();
        let turn = File::create(Path::new(SHARED).join("turn")).unwrap();
        turn.lock().unwrap();
        make_cargo_home();
        let offload_url = url();

        // The same path each time, so that the target directory does not grow with each run.
        let mut hasher = DefaultHasher::new();
        SHARED.hash(&mut hasher);
        let root = env::temp_dir().join(format!("offload \"{name}\", é {:x}", hasher.finish()));
        remove(&root);
        Self { root, offload_url, _turn: turn }
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub(crate) fn write(&self, path: &str, contents: &str) {
        write(&self.path(path), contents);
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Replaces text in a file.
    pub(crate) fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no `{old}`");
        self.write(path, &text.replace(old, new));
    }

    /// Writes a library that does not use Offload. `more` ends its manifest.
    pub(crate) fn plain_package(&self, dir: &str, more: &str, library: &str) {
        let name = dir.rsplit('/').next().unwrap();
        self.write(&format!("{dir}/Cargo.toml"), &format!("{}{more}\n", header(name)));
        self.write(&format!("{dir}/src/lib.rs"), library);
    }

    /// Writes a library of kernels. `more` continues its `[dependencies]`.
    pub(crate) fn package(&self, dir: &str, more: &str, library: &str) {
        let git = format!("{{ git = \"{}\" }}", self.offload_url);
        let dependencies = format!(
            "[build-dependencies]\noffload-build = {git}\n\n\
             [dependencies]\noffload = {git}\noffload-kernel = {git}\n{more}"
        );
        self.plain_package(dir, &dependencies, library);
        self.write(&format!("{dir}/build.rs"), BUILD_SCRIPT);
    }

    /// Writes a library of kernels with a program, and a lock file to start from.
    pub(crate) fn program(&self, dir: &str, more: &str, library: &str, main: &str) {
        self.package(dir, more, library);
        self.write(&format!("{dir}/src/main.rs"), main);
        self.lock(dir);
    }

    /// The same, with no library.
    pub(crate) fn lone_program(&self, dir: &str, more: &str, main: &str) {
        self.program(dir, more, "", main);
        fs::remove_file(self.path(dir).join("src/lib.rs")).unwrap();
    }

    /// Gives a package a lock file to start from, with the versions that have been downloaded.
    pub(crate) fn lock(&self, dir: &str) {
        fs::copy(checkout().join("Cargo.lock"), self.path(dir).join("Cargo.lock")).unwrap();
    }

    /// Commits a directory to a branch, has Cargo fetch it, and gives its URL.
    pub(crate) fn publish(&self, dir: &str, branch: &str) -> String {
        publish(&self.path(dir), branch)
    }

    /// An offline Cargo command, whose `arguments` are separated by spaces.
    pub(crate) fn cargo(&self, dir: &str, arguments: &str) -> Command {
        let mut cargo = cargo(&self.path(dir));
        cargo.env("CARGO_NET_OFFLINE", "true").args(arguments.split(' '));
        cargo
    }

    /// What `cargo run` prints.
    pub(crate) fn run(&self, dir: &str) -> String {
        succeeds(&mut self.cargo(dir, "run")).stdout
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            remove(&self.root);
        }
    }
}

#[track_caller]
pub(crate) fn succeeds(command: &mut Command) -> Finished {
    finish(command, true)
}

#[track_caller]
pub(crate) fn fails(command: &mut Command) -> Finished {
    finish(command, false)
}

#[track_caller]
fn finish(command: &mut Command, should_succeed: bool) -> Finished {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let (program, status) = (command.get_program().display(), output.status);
    assert!(status.success() == should_succeed, "{program}: {status}\n{stdout}\n{stderr}");
    Finished { stdout, stderr }
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "expected `{phrase}` in:\n{text}");
    }
}

/// The paths of the files under `dir`, relative to it and sorted.
pub(crate) fn files_under(dir: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.file_type().unwrap().is_dir() {
            files.extend(files_under(&entry.path()).into_iter().map(|file| name.join(file)));
        } else {
            files.push(name);
        }
    }
    files.sort();
    files
}

pub(crate) fn cargo_home() -> PathBuf {
    Path::new(SHARED).join("home")
}

pub(crate) fn target_dir() -> PathBuf {
    Path::new(SHARED).join("target")
}

/// A repository of all that is in the checkout.
pub(crate) fn whole_repository() -> PathBuf {
    Path::new(SHARED).join("whole")
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn header(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n")
}

fn cargo(dir: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    for (name, _) in env::vars_os() {
        if name.as_bytes().starts_with(b"OFFLOAD_") && name != "OFFLOAD_LLVM_LIBRARY" {
            cargo.env_remove(name);
        }
    }
    let target = target_dir();
    cargo.current_dir(dir).env("CARGO_HOME", cargo_home());
    cargo.env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target);
    cargo.envs([
        // The registry's files belong to the user's own Cargo home.
        ("CARGO_CACHE_AUTO_CLEAN_FREQUENCY", "never"),
        ("CARGO_INCREMENTAL", "0"),
        ("CARGO_PROFILE_DEV_DEBUG", "false"),
        ("CARGO_TERM_COLOR", "never"),
        ("OFFLOAD_DEVICE", "host"),
        ("OFFLOAD_TARGETS", QUICK_TARGET),
    ]);
    cargo
}

/// A home of its own keeps the tests' repositories out of the user's.
fn make_cargo_home() {
    let real_home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let real_home = real_home.unwrap_or_else(|| env::home_dir().unwrap().join(".cargo"));
    fs::create_dir_all(cargo_home()).unwrap();
    for name in ["registry", "config.toml"] {
        let (real, link) = (real_home.join(name), cargo_home().join(name));
        if real.exists() && !link.is_symlink() {
            symlink(real, link).unwrap();
        }
    }
}

/// Makes a repository of the checkout's crates as they are now, uncommitted changes included.
fn publish_crates() -> String {
    let repository = Path::new(SHARED).join("offload");
    remove(&repository);
    for file in files_under(&checkout().join("crates")) {
        let copy = repository.join("crates").join(&file);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(checkout().join("crates").join(file), copy).unwrap();
    }
    fs::copy(checkout().join("Cargo.toml"), repository.join("Cargo.toml")).unwrap();
    publish(&repository, "main")
}

/// As [`publish_crates`], with every file that Git does not ignore.
fn publish_whole() -> String {
    let repository = whole_repository();
    remove(&repository);
    let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let files = succeeds(Command::new("git").current_dir(checkout()).args(list)).stdout;
    for file in files.split_terminator('\0') {
        let (original, copy) = (checkout().join(file), repository.join(file));
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        match fs::read_link(&original) {
            Ok(target) => symlink(target, copy).unwrap(),
            Err(_) if original.exists() => _ = fs::copy(original, copy).unwrap(),
            Err(_) => {}
        }
    }
    // `cargo install` would take the crates of an earlier run's commit for this one's.
    succeeds(cargo(&repository).args(["clean", "--workspace", "--offline"]));
    publish(&repository, "main")
}

fn publish(dir: &Path, branch: &str) -> String {
    write(&dir.join("anchor/Cargo.toml"), &format!("{}[workspace]\n", header("anchor")));
    write(&dir.join("anchor/src/lib.rs"), "");
    // With a fixed author and date, the same files make the same commit, and nothing is rebuilt.
    for arguments in [
        &["init", "--initial-branch", branch][..],
        &["add", "--all"],
        &["-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", "Publish"],
    ] {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        git.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "@1000000000 +0000")));
        succeeds(git.current_dir(dir).args(arguments));
    }

    // Offline, Cargo will not read even a local repository. Online, it would ask the registry
    // about dependencies. So it fetches the repository for a package that has none.
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.');
    let url = format!("file://{}", percent_encode(dir.as_os_str().as_bytes(), ESCAPED));
    let reference = if branch == "main" { String::new() } else { format!(", branch = {branch:?}") };
    let fetcher = Path::new(SHARED).join("fetcher");
    remove(&fetcher);
    let dependency = format!("[dependencies]\nanchor = {{ git = \"{url}\"{reference} }}\n");
    write(&fetcher.join("Cargo.toml"), &format!("{}{dependency}[workspace]\n", header("fetcher")));
    write(&fetcher.join("src/lib.rs"), "");
    succeeds(cargo(&fetcher).env("CARGO_NET_OFFLINE", "false").arg("fetch"));
    url
}

fn write(path: &Path, contents: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

pub(crate) fn remove(dir: &Path) {
    match fs::remove_dir_all(dir) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => panic!("{dir:?}: {error}"),
        _ => {}
    }
}
