//! The places in the source that a unit's code comes from.
//!
//! Its key says which of them are the same, and which share a line, but not what their numbers are. So when lines move,
//! the code is taken from the cache, and what is said about it is [moved](Moves) too.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::error::{is_standard_library, lines_of};
use crate::ir::constant::Constant;
use crate::llvm::{File, Function, Global, Kind, Module, Spot};
use crate::symbols::path_of;

/// The methods that make a line's number part of what a kernel computes.
const READS_LOCATION: &str = "<core::panic::location::Location>::";

/// A line and a column. One that LLVM does not know is 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Position(u32, u32);

/// An index into [`Sources::files`], and a position there.
type Place = (usize, Position);

/// The places of each function and variable of a module, but for those in the standard library.
#[derive(Default)]
pub(super) struct Sources {
    files: Vec<SourceFile>,
    /// By symbol.
    pub(super) definitions: HashMap<String, Located>,
}

struct SourceFile {
    /// As the debug information has it, and as a whole path.
    name: String,
    path: String,
    lines: Vec<String>,
}

#[derive(Default)]
pub(super) struct Located {
    /// Each once.
    places: Vec<Place>,
    /// Which of them each instruction has.
    pattern: Digest,
    /// Whether this is a `core::panic::Location`.
    pub(super) is_location: bool,
    reads_location: bool,
}

/// Those of one unit, each once.
pub(super) struct Places<'a> {
    sources: &'a Sources,
    all: Vec<Place>,
    pub(super) pattern: Digest,
}

/// The index of each file that has been met, unless it is the standard library's.
type Numbers = HashMap<File, Option<usize>>;

impl Sources {
    pub(super) fn of(module: &Module) -> Self {
        let (mut this, mut numbers) = (Self::default(), Numbers::new());
        for function in module.definitions() {
            let located = this.of_function(function, &mut numbers);
            this.definitions.extend(located.map(|it| (function.name(), it)));
        }
        for variable in module.variables() {
            let located = this.of_location(module, variable);
            this.definitions.extend(located.map(|it| (variable.0.name(), it)));
        }
        this
    }

    fn of_function(&mut self, function: Function, numbers: &mut Numbers) -> Option<Located> {
        if self.number_of(function.file()?, numbers).is_none() {
            let reads_location = function.name().contains("8Location")
                && path_of(function).starts_with(READS_LOCATION);
            return reads_location.then(|| Located { reads_location, ..Located::default() });
        }
        let (mut places, mut pattern, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for instruction in function.instructions() {
            for spot @ Spot { file, line, column } in instruction.spots() {
                pattern.push(*known.entry(spot).or_insert_with(|| {
                    places.extend(
                        self.number_of(file, numbers).map(|file| (file, Position(line, column))),
                    );
                    places.len() as u32
                }));
            }
            pattern.push(u32::MAX);
        }
        Some(Located { places, pattern: Digest::of(pattern), ..Located::default() })
    }

    /// A location is the address and the length of a name that a NUL follows, a line and a column.
    fn of_location(&mut self, module: &Module, variable: Global) -> Option<Located> {
        let ty = variable.value_type();
        (ty.kind() == Kind::Struct && module.size_of(ty) == 24 && variable.is_internal())
            .then_some(())?;
        let location = Constant::at(module, variable.0)?;
        let name = location.text().filter(|name| !is_standard_library(name))?;
        let with_end = Constant::at(module, variable.initialiser()?.member(0)?)?.bytes()?;
        (with_end.strip_suffix(b"\0")? == name.as_bytes()).then_some(())?;
        let file = self.files.iter().position(|file| file.name == name || file.path == name)?;
        let position =
            Position(location.skip(16).number(4)? as u32, location.skip(20).number(4)? as u32);
        Some(Located { places: vec![(file, position)], is_location: true, ..Located::default() })
    }

    fn number_of(&mut self, file: File, numbers: &mut Numbers) -> Option<usize> {
        *numbers.entry(file).or_insert_with(|| {
            let (name, directory) = file.name_and_directory();
            let path = Path::new(&directory).join(&name).to_string_lossy().into_owned();
            if is_standard_library(&name) || is_standard_library(&path) {
                return None;
            }
            self.files.iter().position(|known| known.path == path).or_else(|| {
                self.files.push(SourceFile {
                    lines: lines_of(&path).unwrap_or_default(),
                    name,
                    path,
                });
                Some(self.files.len() - 1)
            })
        })
    }

    /// Those of some of its definitions.
    pub(super) fn places<'a>(
        &'a self,
        definitions: impl Iterator<Item = &'a Located>,
    ) -> Places<'a> {
        let (mut all, mut numbers, mut patterns, mut is_exact) =
            (Vec::new(), Vec::new(), Vec::new(), false);
        let (mut places, mut lines, mut files) = (HashMap::new(), HashMap::new(), Vec::new());
        for located in definitions {
            patterns.push(located.pattern);
            is_exact |= located.reads_location;
            for &place @ (file, Position(line, column)) in &located.places {
                numbers.push(*places.entry(place).or_insert_with(|| {
                    all.push(place);
                    all.len() as u32
                }));
                if places.len() > files.len() {
                    let count = lines.len();
                    let SourceFile { name, path, .. } = &self.files[file];
                    let first = !lines.contains_key(&(file, line));
                    let number = *lines.entry((file, line)).or_insert(count);
                    files.push((first.then_some((name, path)), number, line == 0, column == 0));
                }
            }
        }
        let exact = is_exact.then(|| Vec::from_iter(all.iter().map(|place| place.1)));
        Places { sources: self, pattern: Digest::of((patterns, numbers, files, exact)), all }
    }
}

impl Places<'_> {
    pub(super) fn positions(&self) -> Vec<Position> {
        self.all.iter().map(|place| place.1).collect()
    }

    /// Stands for the text of each line, and each column.
    pub(super) fn text(&self) -> Digest {
        let text = |&(file, Position(line, column)): &Place| {
            (self.sources.files[file].lines.get((line as usize).wrapping_sub(1)), column)
        };
        Digest::of(Vec::from_iter(self.all.iter().map(text)))
    }

    /// `old` is the [positions](Self::positions) that the unit once had. Files under `root` may be named from there.
    pub(super) fn moves_from<'a>(&'a self, old: &[Position], root: Option<&'a Path>) -> Moves<'a> {
        let mut files = Vec::<Moved<'_>>::new();
        for (&(file, new), &old) in self.all.iter().zip(old) {
            let file = &self.sources.files[file];
            let known = files.iter().position(|it| std::ptr::eq(it.file, file));
            let index = known.unwrap_or_else(|| {
                files.push(Moved { file, positions: Vec::new() });
                files.len() - 1
            });
            files[index].positions.push((old, new));
        }
        Moves { files, root }
    }
}

/// Where each place of a unit has gone. A method gives `None` if that cannot be told.
pub(super) struct Moves<'a> {
    files: Vec<Moved<'a>>,
    root: Option<&'a Path>,
}

struct Moved<'a> {
    file: &'a SourceFile,
    /// The old and the new.
    positions: Vec<(Position, Position)>,
}

impl Moved<'_> {
    fn is_still(&self) -> bool {
        self.positions.iter().all(|(old, new)| old == new)
    }
}

impl Moves<'_> {
    /// A column of 0 asks only for the line.
    pub(super) fn apply(&self, file: &str, line: &mut u32, column: &mut u32) -> Option<()> {
        let in_root = self.root.map(|root| root.join(file));
        let is_named = |it: &&Moved<'_>| {
            it.file.name == file
                || it.file.path == file
                || in_root.as_deref() == Some(Path::new(&it.file.path))
        };
        let is_here =
            |(old, _): &&(Position, Position)| old.0 == *line && (*column == 0 || old.1 == *column);
        // Files of two packages may have one relative name.
        let mut found = self
            .files
            .iter()
            .filter(is_named)
            .filter_map(|it| Some(it.positions.iter().find(is_here)?.1));
        let Some(new) = found.next() else {
            let may_be = |it: &&Moved<'_>| {
                Path::new(&it.file.path).file_name() == Path::new(file).file_name()
            };
            let is_still = || self.files.iter().filter(may_be).all(Moved::is_still);
            return (*line == 0 || is_standard_library(file) || is_still()).then_some(());
        };
        found.all(|other| other.0 == new.0 && (*column == 0 || other.1 == new.1)).then_some(())?;
        (*line, *column) = (new.0, if *column == 0 { 0 } else { new.1 });
        Some(())
    }

    /// A warning has at most one place.
    pub(super) fn apply_to_text(&self, text: &mut String) {
        for Moved { file, positions } in &self.files {
            for (old, new) in positions {
                let [old, new] =
                    [old, new].map(|it| format!(" at {}:{}:{}", file.name, it.0, it.1));
                if let Some((before, after)) = text.split_once(&old)
                    && !after.starts_with(|c: char| c.is_ascii_digit())
                {
                    *text = format!("{before}{new}{after}");
                    return;
                }
            }
        }
    }
}
