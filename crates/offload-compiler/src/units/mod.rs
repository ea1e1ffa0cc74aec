//! Compiling a Rust crate one kernel at a time, so that a build compiles only those that have changed.
//!
//! 1. The [`plan`] gives each unit a key, from an [`outline`] of its IR and the pattern of its [`places`].
//! 2. What is not [`saved`] under that key goes through the front end and the targets.
//! 3. The units' tables become one, and each target links their code.

mod cache;
mod outline;
mod places;
mod plan;
mod saved;

use std::cmp::Reverse;
use std::path::Path;

use offload_core::image::{KernelTable, Log, PanicSite};

use places::Sources;
use plan::Unit;
use saved::Saved;

use crate::digest::Digest;
use crate::error::Result;
use crate::front_ends::rust::{Completed, Program};
use crate::parallel;
use crate::portable::data;
use crate::portable::parts::{self, Sites};
use crate::settings::Settings;
use crate::stages::{self, Finished, Generated, Output};
use crate::targets::{Input, Selected};

/// All that is made of a unit.
struct Built {
    key: Digest,
    table: KernelTable,
    /// For each target.
    code: Vec<Generated>,
}

struct Build<'a> {
    settings: &'a Settings,
    selected: &'a [Selected],
    saved: Saved<'a>,
}

pub(crate) fn compile(
    settings: &Settings,
    selected: &[Selected],
    mut program: Program,
) -> Result<Output> {
    if program.table.kernels.is_empty() && program.table.globals.is_empty() {
        return Ok(Output::default());
    }
    let data = data::take_out(&program.module);
    let sources = Sources::of(&program.module);
    let mut units = plan::units(&mut program, &sources, settings.has_lines);
    let variables = units.pop().expect("the plan ends in them");
    let build = Build { settings, selected, saved: Saved::open(settings) };

    let found = parallel::map(&units, |unit| Ok(build.look_up(unit)))?;
    let missed =
        units.iter().zip(&found).filter(|(_, found)| !found.is_whole()).map(|(unit, _)| unit);
    let roots = Vec::from_iter(missed.chain([&variables]).flat_map(|unit| unit.roots.clone()));
    let completed = program.complete(&roots)?;
    let built = build.make_the_rest(&completed, &units, found)?;

    let mut output = Output { table: variables.table.clone(), ..Output::default() };
    output.table.filled = data.iter().map(|(symbol, _)| symbol.clone()).collect();
    let firsts = merge(&units, &built, &mut output);
    shorten_paths(&mut output.table, settings.source_root.as_deref());
    let entries = build.link(&completed, variables, &firsts, &built, &output.table)?;
    let (selected, linked): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
    output.image = stages::image(settings, &output.table, &selected, &linked, &data);
    Ok(output)
}

/// What the cache has of a unit.
struct Found {
    table: Option<KernelTable>,
    code: Vec<Option<Generated>>,
}

impl Found {
    fn is_whole(&self) -> bool {
        self.table.is_some() && self.code.iter().all(Option::is_some)
    }

    /// Its table, if no target that lacks code starts from the portable form.
    fn table_if_only_inlined_lacks(&self, selected: &[Selected]) -> Option<&KernelTable> {
        let mut lacking = selected.iter().zip(&self.code).filter(|(_, code)| code.is_none());
        self.table.as_ref().filter(|_| lacking.all(|(it, _)| it.target.input() == Input::Inlined))
    }
}

/// The number in the whole table of a unit's first panic, and of its first print if it has one.
#[derive(Hash)]
struct Firsts<'a> {
    unit: &'a str,
    panic: usize,
    print: Option<usize>,
}

impl Build<'_> {
    fn look_up(&self, unit: &Unit<'_>) -> Found {
        let code = self.selected.iter().map(|&selected| self.saved.code(unit, selected)).collect();
        Found { table: self.saved.table(unit), code }
    }

    fn make_the_rest(
        &self,
        completed: &Completed,
        units: &[Unit<'_>],
        mut found: Vec<Found>,
    ) -> Result<Vec<Built>> {
        let missed = Vec::from_iter((0..units.len()).filter(|&index| !found[index].is_whole()));
        let finished = parallel::map(&missed, |&index| {
            let (unit, settings) = (&units[index], self.settings.for_part(&units[index].name)?);
            let (module, mut table) = (completed.extract(&unit.roots)?, unit.table.clone());
            parts::begin(&module, &unit.name);
            completed.inline(&settings, &module, &mut table)?;
            if let Some(table) = found[index].table_if_only_inlined_lacks(self.selected) {
                return Ok((index, settings, Finished::only_inlined(&module, table.clone())));
            }
            let finished = Finished::new(&settings, &module, table, self.selected)?;
            self.saved.keep_table(unit, &finished.table);
            Ok((index, settings, finished))
        })?;

        let targets = || 0..self.selected.len();
        let mut jobs = Vec::from_iter(
            finished.iter().flat_map(|it| targets().map(move |target| (it, target))),
        );
        jobs.retain(|&((index, ..), target)| found[*index].code[target].is_none());
        jobs.sort_by_key(|((.., finished), _)| Reverse(finished.weight()));
        let generated = parallel::map(&jobs, |&((index, settings, finished), target)| {
            let generated = finished.generate(settings, self.selected[target])?;
            self.saved.keep_code(&units[*index], self.selected[target], &generated);
            Ok((*index, target, generated))
        })?;

        generated
            .into_iter()
            .for_each(|(index, target, code)| found[index].code[target] = Some(code));
        finished
            .into_iter()
            .for_each(|(index, _, finished)| found[index].table = Some(finished.table));
        let whole = |(unit, Found { table, code }): (&Unit<'_>, _)| Built {
            key: unit.key,
            table: table.unwrap_or_default(),
            code: code.into_iter().flatten().collect(),
        };
        Ok(units.iter().zip(found).map(whole).collect())
    }

    /// The unit of `variables` gains those that only the whole can give, and comes first so that they count.
    fn link(
        &self,
        completed: &Completed,
        mut variables: Unit<'_>,
        firsts: &[Firsts<'_>],
        built: &[Built],
        table: &KernelTable,
    ) -> Result<Vec<(Selected, Vec<u8>)>> {
        let log = table.global(Log::NAME);
        variables.key = Digest::of((variables.key, firsts, log.map(|log| log.len)));
        let all_keys =
            Digest::of((variables.key, Vec::from_iter(built.iter().map(|unit| unit.key))));
        let settings = self.settings.for_part(&variables.name)?;
        let module = completed.extract(&variables.roots)?;
        parts::begin(&module, &variables.name);
        for &Firsts { unit, panic, print } in firsts {
            Sites::Panic.start_at(&module, unit, panic);
            print.inspect(|&first| _ = Sites::Print.start_at(&module, unit, first));
        }
        if let Some(log) = log {
            module
                .add_variable(&log.symbol, module.cx.bytes(8 * log.len as u64).zero(), 0)
                .0
                .aligned(8);
        }
        let finished = Finished::new(&settings, &module, variables.table.clone(), self.selected)?;

        let mut wanted = Vec::from_iter(self.selected.iter().copied().enumerate());
        wanted.retain(|&(index, selected)| {
            selected.follows.is_none() || built.iter().any(|unit| !unit.code[index].is_usual)
        });
        parallel::map(&wanted, |&(index, selected)| {
            let usual = self
                .selected
                .iter()
                .position(|it| Some(it.arch) == selected.follows)
                .unwrap_or(index);
            let of_variables = self.selected[usual];
            let generate = || {
                let generated = finished.generate(&settings, of_variables);
                generated
                    .inspect(|generated| self.saved.keep_code(&variables, of_variables, generated))
            };
            let entry = self.saved.entry(all_keys, selected, || {
                let first = self.saved.code(&variables, of_variables).map_or_else(generate, Ok)?;
                let rest = built
                    .iter()
                    .map(|unit| &unit.code[if unit.code[index].is_usual { usual } else { index }]);
                let all = [&first].into_iter().chain(rest).map(|generated| &generated.code);
                selected.target.link(self.settings, &Vec::from_iter(all))
            });
            Ok((selected, entry?))
        })
    }
}

/// Adds each unit's kernels, sites and warnings to an output that has only variables.
fn merge<'a>(units: &'a [Unit<'_>], built: &[Built], output: &mut Output) -> Vec<Firsts<'a>> {
    let Output { table: whole, warnings, .. } = output;
    let logs = built.iter().filter_map(|unit| unit.table.global(Log::NAME));
    whole.globals.extend(logs.max_by_key(|log| log.len).cloned());
    whole.globals.sort_by(|a, b| a.name.cmp(&b.name));

    let mut firsts = Vec::new();
    for (unit, Built { table, code, .. }) in units.iter().zip(built) {
        let mut own = table.clone();
        code.iter().for_each(|generated| generated.add_to(&mut own, warnings));
        for index in own.kernels.iter_mut().flat_map(|kernel| &mut kernel.globals) {
            let place =
                whole.globals.iter().position(|it| it.symbol == table.globals[*index].symbol);
            *index = place.expect("the whole has each unit's variables");
        }
        let print = (!own.print_sites.is_empty()).then_some(whole.print_sites.len());
        firsts.push(Firsts { unit: &unit.name, panic: whole.panic_sites.len(), print });
        whole.kernels.extend(own.kernels);
        whole.panic_sites.extend(own.panic_sites);
        whole.print_sites.extend(own.print_sites);
        whole.stack_before_recursion = whole.stack_before_recursion.max(own.stack_before_recursion);
    }
    whole.kernels.sort_by(|a, b| a.name.cmp(&b.name));
    firsts
}

/// Makes a kernel's panics name files as the host's do.
fn shorten_paths(table: &mut KernelTable, root: Option<&Path>) {
    for (file, ..) in table.panic_sites.iter_mut().flat_map(PanicSite::places_mut) {
        if let Some(short) = root.and_then(|root| Path::new(file).strip_prefix(root).ok()?.to_str())
        {
            *file = short.into();
        }
    }
}
