//! What the [cache](super::cache) has of a unit: its table, and its code for each target.

use offload_core::image::{KernelTable, PanicSite};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache::Cache;
use super::places::{Moves, Position};
use super::plan::Unit;
use crate::digest::Digest;
use crate::error::Result;
use crate::settings::Settings;
use crate::stages::Generated;
use crate::targets::{Input, Selected};

pub(super) struct Saved<'a> {
    cache: Cache,
    settings: &'a Settings,
    /// Stands for the compiler and its settings.
    compiler: Digest,
}

impl<'a> Saved<'a> {
    pub(super) fn open(settings: &'a Settings) -> Self {
        // The program that runs this has the compiler in it, at whatever version or commit.
        let program = std::env::current_exe().ok();
        let stamp =
            |path: &std::path::Path| path.metadata().ok().map(|it| (it.len(), it.modified().ok()));
        let program = program.as_deref().and_then(stamp);
        let directory =
            settings.cache_dir.as_deref().filter(|_| !settings.keep_ir && program.is_some());
        let Settings { toolchain, source_root, is_debugged, .. } = settings;
        let compiler = Digest::of((
            program,
            stamp(toolchain.llvm()),
            toolchain.libraries(),
            source_root,
            is_debugged,
        ));
        Self { cache: Cache::open(directory), settings, compiler }
    }

    /// The table of a unit once it is finished.
    pub(super) fn table(&self, unit: &Unit<'_>) -> Option<KernelTable> {
        let move_all =
            |table: &mut KernelTable, moves: &Moves<'_>| move_sites(&mut table.panic_sites, moves);
        Some(self.load(unit, self.key(unit, None), move_all)?.0)
    }

    pub(super) fn keep_table(&self, unit: &Unit<'_>, table: &KernelTable) {
        self.store(unit, self.key(unit, None), table, !table.panic_sites.is_empty(), &[]);
    }

    pub(super) fn code(&self, unit: &Unit<'_>, selected: Selected) -> Option<Generated> {
        let (mut generated, bytes) =
            self.load(unit, self.key(unit, Some(selected)), move_reports)?;
        generated.code.bytes = bytes;
        Some(generated)
    }

    pub(super) fn keep_code(&self, unit: &Unit<'_>, selected: Selected, generated: &Generated) {
        let Generated { code, vectorisation, panic_sites, .. } = generated;
        let has_places = !code.warnings.is_empty()
            || !code.description.table.lines.is_empty()
            || !panic_sites.is_empty()
            || vectorisation.iter().flatten().any(|report| !report.remarks.is_empty());
        self.store(unit, self.key(unit, Some(selected)), generated, has_places, &code.bytes);
    }

    /// The entry for these units, from the cache or else from `link`. One that quotes the source is not kept.
    pub(super) fn entry(
        &self,
        units: Digest,
        selected: Selected,
        link: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        if selected.target.input() == Input::Inlined {
            return link();
        }
        let key = Digest::of((self.compiler, units, selected.arch, selected.follows));
        match self.cache.load::<()>(key) {
            Some(((), entry)) => Ok(entry),
            None => link().inspect(|entry| self.cache.store(key, &(), entry)),
        }
    }

    fn key(&self, unit: &Unit<'_>, selected: Option<Selected>) -> Digest {
        // Such a target quotes the source, and the lines that it has for a debugger cannot be moved.
        let source =
            || (unit.places.text(), self.settings.is_debugged.then(|| unit.places.positions()));
        let text = selected.filter(|it| it.target.input() == Input::Inlined).map(|_| source());
        Digest::of((self.compiler, unit.key, selected.map(|it| (it.arch, it.follows)), text))
    }

    fn store(
        &self,
        unit: &Unit<'_>,
        key: Digest,
        value: &impl Serialize,
        has_places: bool,
        bytes: &[u8],
    ) {
        let positions = if has_places { unit.places.positions() } else { Vec::new() };
        self.cache.store(key, &(positions, value), bytes);
    }

    fn load<T: DeserializeOwned>(
        &self,
        unit: &Unit<'_>,
        key: Digest,
        move_all: impl FnOnce(&mut T, &Moves<'_>) -> Option<()>,
    ) -> Option<(T, Vec<u8>)> {
        let ((positions, mut value), bytes) = self.cache.load::<(Vec<Position>, T)>(key)?;
        move_all(
            &mut value,
            &unit.places.moves_from(&positions, self.settings.source_root.as_deref()),
        )?;
        Some((value, bytes))
    }
}

fn move_sites(sites: &mut [PanicSite], moves: &Moves<'_>) -> Option<()> {
    sites
        .iter_mut()
        .flat_map(PanicSite::places_mut)
        .try_for_each(|(file, line, column)| moves.apply(file, line, column))
}

fn move_reports(generated: &mut Generated, moves: &Moves<'_>) -> Option<()> {
    let Generated { code, vectorisation, panic_sites, .. } = generated;
    move_sites(panic_sites, moves)?;
    code.warnings.iter_mut().for_each(|warning| moves.apply_to_text(warning));
    for line in &mut code.description.table.lines {
        moves.apply(&line.file, &mut line.number, &mut 0)?;
    }
    for report in vectorisation.iter_mut().flatten() {
        report
            .remarks
            .iter_mut()
            .try_for_each(|remark| moves.apply(&remark.file, &mut remark.line, &mut 0))?;
        report.remarks.sort();
    }
    Some(())
}
