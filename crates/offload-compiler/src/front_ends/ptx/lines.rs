//! Where each instruction is from: the line that `.loc` gives, or else its own.

use std::collections::HashMap;

use super::program::Program;
use super::syntax::{self, Fault, Line};
use crate::front_ends::common::names;
use crate::llvm::{Function, Location, Scope};

/// The most calls that a location names.
const MAX_DEPTH: u32 = 64;

pub(super) struct Lines<'a> {
    program: &'a Program<'a>,
    /// The function, in the file of PTX.
    function: Scope,
    /// The function, in each source file.
    files: HashMap<u32, Scope>,
    /// The latest location at each line, and the number of calls that it names.
    known: HashMap<Line, (Location, u32)>,
    stated: Option<Location>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(
        program: &'a Program<'a>,
        source: &syntax::Function<'_>,
        function: Function,
    ) -> Self {
        let function = program.debug.describe(function, &names::readable(source.name), source.line);
        Self { program, function, files: HashMap::new(), known: HashMap::new(), stated: None }
    }

    /// The location of an instruction that is on this line of the PTX.
    pub(super) fn at(&self, line: u32) -> Location {
        self.stated.unwrap_or_else(|| self.program.debug.location(self.function, line, 1, None))
    }

    /// Adds the line of the source, if one is stated, to the fault of the latest instruction.
    pub(super) fn add_source(&self, fault: Fault) -> Fault {
        let Some(location) = self.stated.filter(|it| it.line() != 0) else { return fault };
        let frame = location.scope().frame(self.program.module.cx);
        Fault {
            reason: format!("{}, at {}:{}", fault.reason, frame.path(), location.line()),
            ..fault
        }
    }

    /// Follows a `.loc`. What was inlined from a toolkit's header counts as the line that called it.
    pub(super) fn state(&mut self, line: Line, inlined_at: Option<Line>) {
        let caller = inlined_at
            .and_then(|at| self.known.get(&at).copied().or_else(|| self.locate(at, None)));
        let is_toolkits =
            self.program.file.sources.get(&line.file).is_some_and(|it| is_in_toolkit(it));
        let found = match caller {
            Some((_, depth)) if is_toolkits || depth == MAX_DEPTH => caller,
            _ => self.locate(line, caller),
        };
        self.known.extend(found.map(|found| (line, found)));
        self.stated = found.map(|(location, _)| location);
    }

    fn locate(&mut self, line: Line, caller: Option<(Location, u32)>) -> Option<(Location, u32)> {
        let (debug, path) = (&self.program.debug, self.program.file.sources.get(&line.file)?);
        let scope =
            *self.files.entry(line.file).or_insert_with(|| debug.in_file(self.function, path));
        let location = debug.location(scope, line.number, line.column, caller.map(|it| it.0));
        Some((location, caller.map_or(0, |(_, depth)| depth + 1)))
    }
}

/// nvcc names its headers from the folder of its own program.
fn is_in_toolkit(path: &str) -> bool {
    ["/bin/../", "/lib/clang/", "/triton/language/"].iter().any(|folder| path.contains(folder))
}
