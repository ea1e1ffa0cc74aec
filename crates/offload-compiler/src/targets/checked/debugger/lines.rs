//! The lines that a debugger shows. Code that was inlined from a library takes the user's line that calls it.

use std::collections::HashMap;

use crate::ir::graph::Graph;
use crate::llvm::{DebugInfo, Function, Location, Module, Op, Scope, Value};
use crate::portable::marks::UsersScopes;

pub(super) struct Lines<'m> {
    debug: DebugInfo<'m>,
    users: UsersScopes,
    shown: HashMap<Location, Location>,
}

impl<'m> Lines<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        Self {
            debug: DebugInfo::extending(module),
            users: UsersScopes::default(),
            shown: HashMap::new(),
        }
    }

    pub(super) fn is_users(&mut self, scope: Scope) -> bool {
        self.users.contains(self.debug.module, scope)
    }

    /// The same place, with no library's function among the calls that lead to it, unless that is the outermost.
    pub(super) fn shown(&mut self, location: Location) -> Location {
        let Some(caller) = location.caller() else { return location };
        if let Some(&shown) = self.shown.get(&location) {
            return shown;
        }
        let (scope, mut shown) = (location.scope(), self.shown(caller));
        if self.is_users(scope) {
            shown = self.debug.location(scope, location.line(), location.column(), Some(shown));
        }
        self.shown.insert(location, shown);
        shown
    }

    /// Describes a kernel's function as the entry point that was inlined into it, and gives its body the kernel's name.
    pub(super) fn name_kernel(&mut self, function: Function, name: &str) {
        let cx = self.debug.module.cx;
        let locations = function.instructions().into_iter().filter_map(Value::location);
        let calls = locations.filter_map(|location| {
            let chain = Vec::from_iter(location.chain());
            let [.., called, entry] = chain[..] else { return None };
            Some([called, entry].map(|it| it.scope().function(cx)))
        });
        let path = name.split('<').next().unwrap_or(name);
        let mut modules = Vec::from_iter(path.split("::"));
        let own = modules.pop().unwrap_or(path);
        let mut is_body = HashMap::new();
        for [called, entry] in calls {
            function.set_scope(Some(entry));
            // `#[kernel]` puts the body inside a function of the same name.
            let is_named = || {
                let path = called.frame(cx).function;
                path.split('<')
                    .next()
                    .is_some_and(|path| path.ends_with(&format!("::{own}::{own}")))
            };
            if *is_body.entry(called).or_insert_with(is_named) {
                return self.debug.rename(called, &modules, &name[path.len() - own.len()..]);
            }
        }
    }

    /// Gives each instruction a place, and says whether the function is one to show.
    pub(super) fn simplify(&mut self, function: Function) -> bool {
        let Some(own) = function.scope() else { return false };
        let cx = self.debug.module.cx;
        let (mut last, mut has_users) = (self.debug.location(own, 0, 0, None), false);
        let (graph, mut starts) = (Graph::of(function), HashMap::new());
        for block in function.blocks() {
            // It goes on with the line that leads there. Where several do, it has only the scope of one.
            last = starts.remove(&block).unwrap_or(last);
            if graph.number.get(&block).is_none_or(|&node| graph.predecessors[node].len() > 1) {
                last = self.debug.location(last.scope(), 0, 0, last.caller());
            }
            for instruction in block.instructions() {
                let own_place = instruction.location().filter(|_| stays_in_its_line(instruction));
                let shown = own_place.map(|it| self.shown(it)).filter(|shown| {
                    let is_own =
                        shown.chain().last().is_some_and(|it| it.scope().function(cx) == own);
                    is_own && shown.line() != 0
                });
                last = shown.unwrap_or(last);
                has_users |= self.is_users(last.scope());
                instruction.locate(last);
            }
            // A kernel's first block leads to wherever the thread has paused.
            for next in block.successors().into_iter().filter(|_| block != function.entry()) {
                starts.entry(next).or_insert(last);
            }
        }
        function.set_scope(has_users.then_some(own));
        has_users
    }
}

/// LLVM may have moved any other, or have given it its caller's line. Each line starts with a mark, which is a call.
fn stays_in_its_line(instruction: Value) -> bool {
    instruction.op() == Op::Call && instruction.intrinsic().is_none()
}
