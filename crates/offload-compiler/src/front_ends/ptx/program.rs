//! A whole file: its variables, and which of its functions are built.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

use offload_core::abi::{MAX_ALIGN, checked};
use offload_core::image::{GlobalInfo, KernelTable, TypeInfo};

use super::body::{self, Memory};
use super::syntax::{self, Fault, File, Initialiser, Signature, Space, Ty, Variable, quote};
use super::{kernel, pointers, system};
use crate::error::Result;
use crate::front_ends::common::pinned::SharedVariable;
use crate::front_ends::common::{self, lifecycle, names};
use crate::ir::{self, edit};
use crate::llvm::{DebugInfo, Function, Global, Module, Type, Value};
use crate::symbols::{C_PRIVATE, PTX_FUNCTION};

/// The most bytes of all variables, and of those that have an initialiser, which the image holds.
const MAX_BYTES: u64 = 1 << 30;
pub(super) const MAX_INITIALISED_BYTES: u64 = 64 << 20;

/// The most values that a file's instructions may be written out as. LLVM then needs a few GB.
const MAX_VALUES: usize = 8_000_000;

/// The longest chain of calls. Inlining takes time that grows with its square.
const MAX_CALL_DEPTH: usize = 500;

/// The numbers of the shared variables that every program has: the launch's dynamic memory, a word in
/// which a barrier's reduction is gathered, and what a card keeps for NVIDIA's libraries.
pub(super) const DYNAMIC_SHARED: u32 = 0;
pub(super) const BARRIER_COUNT: u32 = 1;
pub(super) const RESERVED_SHARED: u32 = 2;

/// A card's `cudaDevAttrReservedSharedMemoryPerBlock`.
const RESERVED_BYTES: u64 = 1024;

/// How the variables start that point to constructors and to destructors. Each ends in its priority.
const LIFECYCLE: [&str; 2] = ["__init_array_object_", "__fini_array_object_"];

pub(super) struct Program<'a> {
    pub(super) module: &'a Module,
    pub(super) file: &'a File<'a>,
    pub(super) path: &'a str,
    pub(super) debug: DebugInfo<'a>,
    pub(super) table: RefCell<KernelTable>,
    /// Whether a device function asks about its callers' frames. Then each is told of them.
    pub(super) tracks_frames: bool,
    /// The variables whose initialisers hold a function's address.
    pub(super) function_tables: RefCell<Vec<Value>>,
    /// The `.const` variables, with their sizes.
    pub(super) constants: RefCell<Vec<(Value, u64)>>,
    /// How many more values may be built.
    pub(super) budget: Cell<usize>,
    /// The name and the symbol that the table has for each kernel and each variable that it lists.
    listed: HashMap<&'a str, (String, String)>,
    /// Where each of the file's variables is, unless it cannot be used.
    variables: Vec<Result<Memory, String>>,
    shared: RefCell<Vec<SharedVariable>>,
    functions: RefCell<HashMap<usize, Function>>,
    /// The functions that have been declared and have no body yet.
    waiting: RefCell<Vec<usize>>,
    bytes: Cell<u64>,
    initialised_bytes: Cell<u64>,
}

pub(super) struct Built {
    pub(super) table: KernelTable,
    pub(super) shared: Vec<SharedVariable>,
    /// Each kernel that is left out of the table, by its name in the file.
    pub(super) faults: Vec<(String, Fault)>,
}

/// Whether the host can look a variable up. Compilers put a `$` in the names of their own.
fn is_listed(variable: &Variable<'_>) -> bool {
    is_defined_here(variable) && !variable.name.contains('$') && variable.bytes > 0
}

/// Compilers give any array as bytes. Its elements are then taken to be as large as it is aligned.
fn element_bytes(variable: &Variable<'_>) -> u64 {
    match variable.ty.map_or(1, Ty::bytes) {
        1 if variable.bytes.is_multiple_of(variable.align) => variable.align,
        bytes => bytes.max(1),
    }
}

fn is_defined_here(variable: &Variable<'_>) -> bool {
    matches!(variable.space, Space::Global | Space::Const)
        && !variable.is_extern
        && variable.ty.is_some()
}

impl<'a> Program<'a> {
    pub(super) fn new(
        module: &'a Module,
        file: &'a File<'a>,
        path: &'a str,
    ) -> Result<Self, Fault> {
        let kernels = file.functions.iter().filter(|it| it.is_kernel).map(|it| it.name);
        let listed = file.variables.iter().filter(|it| is_listed(it)).map(|it| it.name);
        let originals = Vec::from_iter(kernels.chain(listed));
        let names =
            names::for_table(module, &Vec::from_iter(originals.iter().map(|&it| it.into())));
        let own_shared = [
            ("dynamic", None, 4),
            ("bar.red", Some(4), 4),
            (checked::LIBRARY_SCRATCH, Some(RESERVED_BYTES), 16),
        ];
        let own_shared = own_shared.map(|(name, bytes, align)| SharedVariable {
            name: name.into(),
            bytes,
            align,
            lengths: Vec::new(),
        });
        let mut program = Self {
            module,
            file,
            path,
            debug: DebugInfo::new(module, path),
            table: RefCell::default(),
            tracks_frames: file.functions.iter().any(|it| !it.is_kernel && it.asks_about_frames),
            function_tables: RefCell::default(),
            constants: RefCell::default(),
            budget: Cell::new(MAX_VALUES),
            listed: originals.into_iter().zip(names).collect(),
            variables: Vec::new(),
            shared: RefCell::new(own_shared.into()),
            functions: RefCell::default(),
            waiting: RefCell::default(),
            bytes: Cell::new(0),
            initialised_bytes: Cell::new(0),
        };
        // Initialisers may name each other, so each variable first has a declaration in its place.
        program.variables = file.variables.iter().map(|it| program.declare(it)).collect();
        for (index, variable) in file.variables.iter().enumerate() {
            if let Ok(Memory::At(space, declared)) = program.variables[index] {
                let defined =
                    program.define(variable, declared, program.listed.get(variable.name))?;
                program.variables[index] = Ok(Memory::At(space, defined));
            }
        }
        Ok(program)
    }

    /// The indices of the kernels with these names, or of all kernels if there are no names.
    pub(super) fn choose(&self, wanted: &[String]) -> Result<Vec<usize>, String> {
        let functions = self.file.functions.iter().enumerate();
        let kernels = Vec::from_iter(functions.filter(|(_, it)| it.is_kernel && it.has_body()));
        let answers = |kernel: &syntax::Function<'_>, name: &String| {
            kernel.name == name || names::readable(kernel.name) == *name
        };
        if let Some(name) = wanted.iter().find(|name| !kernels.iter().any(|it| answers(it.1, name)))
        {
            const MOST_LISTED: usize = 12;
            let mut known = Vec::from_iter(kernels.iter().map(|it| names::readable(it.1.name)));
            known.sort_by_key(|known| !known.contains(name.split('<').next().unwrap_or(name)));
            let mut listed = Vec::from_iter(known.iter().take(MOST_LISTED).map(|it| quote(it)));
            listed.extend(known.get(MOST_LISTED).map(|_| "and more".into()));
            let listed = if listed.is_empty() { "none".into() } else { listed.join(", ") };
            return Err(format!("{} has no kernel {}; it has {listed}", self.path, quote(name)));
        }
        let is_chosen =
            |kernel| wanted.is_empty() || wanted.iter().any(|name| answers(kernel, name));
        Ok(kernels.into_iter().filter(|it| is_chosen(it.1)).map(|it| it.0).collect())
    }

    /// Builds these kernels, and all that they reach.
    pub(super) fn build(self, chosen: &[usize]) -> Result<Built> {
        let (mut kernels, mut broken) = (Vec::new(), HashMap::new());
        for kernel in chosen.iter().map(|&index| &self.file.functions[index]) {
            let (name, symbol) = &self.listed[kernel.name];
            let built =
                kernel::declare(&self, kernel, name, symbol).and_then(|(info, function, code)| {
                    self.define_function(kernel, function, &code).map(|()| (info, function))
                });
            kernels.push((kernel.name, built));
        }
        while let Some(index) = { self.waiting.borrow_mut().pop() } {
            let (source, function) = (&self.file.functions[index], self.functions.borrow()[&index]);
            let (symbol, code) = (function.name(), syntax::statements(source));
            let outcome = code.and_then(|code| self.define_function(source, function, &code));
            if let Err(fault) = outcome {
                let function = self.module.function(&symbol).expect("it is still declared");
                self.functions.borrow_mut().insert(index, function);
                let reason =
                    format!("{}, in {}", fault.reason, quote(&names::readable(source.name)));
                broken.insert(function.global(), Fault { reason, ..fault });
            }
        }

        let (mut table, mut faults) = (self.table.take(), Vec::new());
        for (name, built) in kernels {
            match built.and_then(|(info, function)| check_reach(function, &broken).map(|()| info)) {
                Ok(info) => table.kernels.push(info),
                Err(fault) => faults.push((name.into(), fault)),
            }
        }
        let [constructors, destructors] = LIFECYCLE.map(|start| self.by_priority(start));
        let mut lifecycle = constructors.iter().chain(&destructors);
        if let Some(fault) = lifecycle.find_map(|&function| check_reach(function, &broken).err()) {
            faults.extend(table.kernels.drain(..).map(|kernel| (kernel.name, fault.clone())));
        }
        lifecycle::add_kernels(self.module, &mut table, &constructors, destructors);
        common::printf::define_log(self.module, &mut table);
        table.kernels.sort_by(|a, b| a.name.cmp(&b.name));
        table.globals.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Built { table, shared: self.shared.take(), faults })
    }

    /// Gives a function its body. If that fails, it is left with none.
    fn define_function(
        &self,
        source: &syntax::Function<'_>,
        function: Function,
        code: &[syntax::Statement<'_>],
    ) -> Result<(), Fault> {
        let built = body::build(self, source, function, code).and_then(|()| {
            let internal = |error| Fault { line: source.line, reason: format!("{error}") };
            self.module.run_on(function, "unreachableblockelim,mem2reg,sroa").map_err(internal)?;
            system::expand_calls(self, function)?;
            pointers::recover(self.module, function);
            self.module.run_on(function, "unreachableblockelim,adce").map_err(internal)
        });
        built.inspect_err(|_| _ = edit::drop_body(self.module, function))
    }

    fn by_priority(&self, start: &str) -> Vec<Function> {
        let mut variables =
            Vec::from_iter(self.file.variables.iter().filter(|it| it.name.starts_with(start)));
        variables.sort_by_key(|it| it.name.rsplit('_').next()?.parse::<u64>().ok());
        let function = |variable: &Variable<'_>| {
            let &(_, name, _) = variable.contents().ok()?.addresses.first()?;
            self.functions.borrow().get(&self.file.function(name)?).copied()
        };
        variables.into_iter().filter_map(function).collect()
    }

    /// A device function that has a body, which is built later.
    pub(super) fn function(&self, index: usize) -> Function {
        *self.functions.borrow_mut().entry(index).or_insert_with(|| {
            self.waiting.borrow_mut().push(index);
            let syntax::Function { name, signature, .. } = &self.file.functions[index];
            self.module.add_function(
                &format!("{PTX_FUNCTION}{}", names::readable(name)),
                self.type_of(signature),
            )
        })
    }

    /// A device function takes the address of each result, and then each parameter: a scalar's bits, or
    /// the address of any other. If frames are [tracked](Self::tracks_frames), those follow.
    pub(super) fn type_of(&self, Signature { results, params }: &Signature<'_>) -> Type {
        let cx = self.module.cx;
        let passed =
            |param: &Variable<'_>| param.scalar().map_or(cx.ptr(), |ty| cx.int(ty.width()));
        let mut types = vec![cx.ptr(); results.len()];
        types.extend(params.iter().map(passed));
        types.extend([cx.ptr(), cx.int(64)].into_iter().filter(|_| self.tracks_frames));
        cx.void().function(&types)
    }

    pub(super) fn variable(&self, name: &str) -> Option<Result<Memory, String>> {
        self.file.variable(name).map(|index| self.variables[index].clone())
    }

    /// Adds a variable that a function declares, and that outlives its calls.
    pub(super) fn add_static(&self, variable: &Variable<'_>) -> Result<Memory, String> {
        match self.declare(variable)? {
            Memory::At(space, declared) => {
                let defined = self.define(variable, declared, None);
                defined.map(|it| Memory::At(space, it)).map_err(|fault| fault.reason)
            }
            shared => Ok(shared),
        }
    }

    fn declare(&self, variable: &Variable<'_>) -> Result<Memory, String> {
        let (name, &Variable { space, bytes, align, .. }) = (quote(variable.name), variable);
        match space {
            _ if variable.ty.is_none() => Err("textures and surfaces are left out".into()),
            Space::Shared => {
                check_alignment(variable)?;
                let lengths = match variable.ty.map(Ty::bytes) {
                    Some(1) => vec![bytes / element_bytes(variable)],
                    _ => variable.lengths.clone(),
                };
                let (name, bytes) =
                    (names::unqualified(variable.name), (!variable.is_extern).then_some(bytes));
                let mut shared = self.shared.borrow_mut();
                shared.push(SharedVariable { name, bytes, align, lengths });
                Ok(Memory::Shared { number: shared.len() as u32 - 1, align })
            }
            _ if is_defined_here(variable) => {
                let declared = self.module.declare_variable("", self.module.cx.bytes(bytes));
                Ok(Memory::At(space, declared.0))
            }
            Space::Global | Space::Const => {
                Err(format!("{name} is not defined, and nothing is linked"))
            }
            _ => Err(format!("{name} is outside any function, in a state space that needs one")),
        }
    }

    /// Puts a variable with its contents in the place of its declaration.
    fn define(
        &self,
        variable: &Variable<'_>,
        declared: Value,
        listed: Option<&(String, String)>,
    ) -> Result<Value, Fault> {
        const MAX_ALIGN_OF_GLOBAL: u64 = 4096;
        let fault = |reason| Fault { line: variable.line, reason };
        let spend = |spent: &Cell<u64>, most: u64, what: &str| {
            spent.update(|bytes| bytes + variable.bytes + variable.align);
            let is_over = spent.get() > most;
            if is_over {
                Err(fault(format!("the file's {what} have over {most} bytes")))
            } else {
                Ok(())
            }
        };
        if variable.align > MAX_ALIGN_OF_GLOBAL {
            return Err(fault(format!(
                "a variable is aligned to over {MAX_ALIGN_OF_GLOBAL} bytes"
            )));
        }
        spend(&self.bytes, MAX_BYTES, "variables")?;
        if variable.has_initialiser() {
            spend(&self.initialised_bytes, MAX_INITIALISED_BYTES, "initialised variables")?;
        }
        let contents = self.constant(&variable.contents()?, variable.bytes).map_err(fault)?;
        let private = || format!("{C_PRIVATE}{}", names::unqualified(variable.name));
        let symbol = listed.map_or_else(private, |(_, symbol)| symbol.clone());
        let defined = self.module.add_variable(&symbol, contents, 0).0.aligned(variable.align);
        let has_functions = ir::globals_in(contents).iter().any(|it| it.0.as_function().is_some());
        declared.replace_uses_with(defined);
        Global(declared).erase_variable();

        self.function_tables.borrow_mut().extend(has_functions.then_some(defined));
        if variable.space == Space::Const {
            self.constants.borrow_mut().push((defined, variable.bytes));
        }
        if let Some((name, symbol)) = listed {
            let size = element_bytes(variable) as usize;
            let element = TypeInfo::new(format!("[u8; {size}]"), size, 1, 0);
            let len = variable.bytes as usize / size;
            self.table.borrow_mut().globals.push(GlobalInfo::new(name, symbol, element, len));
        }
        Ok(defined)
    }

    fn constant(&self, contents: &Initialiser<'_>, bytes: u64) -> Result<Value, String> {
        let (cx, mut all) = (self.module.cx, contents.bytes.clone());
        if all.is_empty() {
            return Ok(cx.bytes(bytes).zero());
        }
        all.resize(bytes as usize, 0);
        let (mut members, mut end) = (Vec::new(), 0);
        for &(offset, name, added) in &contents.addresses {
            members.extend((end < offset).then(|| cx.const_bytes(&all[end..offset])));
            members.push(self.address_of(name)?.const_offset(added));
            end = offset + 8;
        }
        members.extend((end < all.len()).then(|| cx.const_bytes(&all[end..])));
        Ok(cx.const_packed(&members))
    }

    /// A table of methods may name one that the file lacks, and that nothing calls.
    fn address_of(&self, name: &str) -> Result<Value, String> {
        match (self.variable(name).transpose()?, self.file.function(name)) {
            (Some(Memory::At(_, variable)), _) => Ok(variable),
            (_, Some(index)) if self.file.functions[index].is_callable() => {
                Ok(self.function(index).0)
            }
            (_, Some(_)) => Ok(self.module.cx.ptr().zero()),
            _ => Err(format!("an initialiser names {}, which has no fixed address", quote(name))),
        }
    }
}

pub(super) fn check_alignment(variable: &Variable<'_>) -> Result<(), String> {
    let (name, align) = (quote(variable.name), variable.align);
    let is_over = align > MAX_ALIGN as u64;
    if is_over {
        Err(format!("{name} is aligned to {align} bytes, and the limit is {MAX_ALIGN}"))
    } else {
        Ok(())
    }
}

/// Checks that a function reaches none that is `broken`, and that its calls are not too deep.
fn check_reach(function: Function, broken: &HashMap<Global, Fault>) -> Result<(), Fault> {
    if let Some(fault) = ir::reach(&[function]).0.iter().find_map(|it| broken.get(it)) {
        return Err(fault.clone());
    }
    let (mut seen, mut level) = (HashSet::from([function]), vec![function]);
    for _ in 0..MAX_CALL_DEPTH {
        level = level.into_iter().flat_map(ir::callees).filter(|&it| seen.insert(it)).collect();
    }
    let reason = format!("its calls are more than {MAX_CALL_DEPTH} levels deep");
    if level.is_empty() { Ok(()) } else { Err(Fault { line: 0, reason }) }
}
