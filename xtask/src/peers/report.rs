//! The speed-ups, as Markdown and against their targets.

use std::fmt;

use crate::groups::Group;

/// The least speed-ups.
pub(super) struct Targets {
    launch: f64,
    kernel: f64,
    /// For the mean of a group, if it has one.
    mean: fn(Group) -> Option<f64>,
}

pub(super) const ON_HOST: Targets = Targets {
    launch: 4.0,
    kernel: 0.9,
    mean: |group| (group != Group::All).then_some(if group == Group::Classic { 1.5 } else { 2.0 }),
};

pub(super) const ON_OPENCL: Targets =
    Targets { launch: 0.9, kernel: 0.0, mean: |group| (group == Group::All).then_some(0.85) };

/// One workload's times, in nanoseconds.
pub(super) struct Row {
    pub(super) workload: String,
    pub(super) ours: f64,
    pub(super) peers: Vec<f64>,
}

impl Row {
    pub(super) fn speed_up(&self) -> f64 {
        self.peers.iter().copied().fold(f64::INFINITY, f64::min) / self.ours
    }

    fn is_launch(&self) -> bool {
        self.workload.starts_with("launch_")
    }
}

pub(super) struct Report {
    pub(super) peers: Vec<&'static str>,
    pub(super) rows: Vec<Row>,
}

impl Report {
    pub(super) fn missed_targets(&self, targets: &Targets) -> Vec<String> {
        let rows = self.rows.iter().map(|row| {
            let target = if row.is_launch() { targets.launch } else { targets.kernel };
            (row.workload.clone(), row.speed_up(), target)
        });
        let means = self.means().filter_map(|(group, _, mean)| {
            Some((format!("the mean of {group}"), mean, (targets.mean)(group)?))
        });
        rows.chain(means)
            .filter(|(_, got, target)| got < target)
            .map(|(what, got, target)| format!("{what} is {got:.3}, not {target}"))
            .collect()
    }

    /// Each group that has rows, with their number and the geometric mean of their speed-ups.
    fn means(&self) -> impl Iterator<Item = (Group, usize, f64)> {
        let speed_ups =
            Vec::from_iter(self.rows.iter().map(|row| (&*row.workload, row.speed_up())));
        Group::ALL.into_iter().filter_map(move |group| {
            group.mean(&speed_ups).map(|(count, mean)| (group, count, mean))
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let peers: String = self.peers.iter().map(|name| format!(" {name} (µs) |")).collect();
        writeln!(out, "| Workload | Offload (µs) |{peers} Speed-up over the faster |")?;
        writeln!(out, "|---|{}", "---:|".repeat(self.peers.len() + 2))?;
        for row in &self.rows {
            write!(out, "| `{}` |", row.workload)?;
            for nanoseconds in [&row.ours].into_iter().chain(&row.peers) {
                write!(out, " {} |", figure(nanoseconds / 1e3))?;
            }
            writeln!(out, " {} |", figure(row.speed_up()))?;
        }
        for (group, count, mean) in self.means() {
            let blanks = " |".repeat(self.peers.len() + 1);
            writeln!(out, "| Geometric mean of {group} ({count}) |{blanks} **{mean:.2}** |")?;
        }
        Ok(())
    }
}

/// Three significant digits, at most two decimals, and commas between thousands.
pub(super) fn figure(value: f64) -> String {
    match value {
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => {
            let unit = 10f64.powf((value.log10().floor() - 2.0).max(0.0));
            let mut digits = format!("{:.0}", (value / unit).round() * unit);
            for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
                digits.insert(at, ',');
            }
            digits
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(speed_ups: &[(&str, f64)]) -> Report {
        let row = |&(name, speed_up): &(&str, f64)| Row {
            workload: name.to_owned(),
            ours: 1e3,
            peers: vec![5e6, 1e3 * speed_up],
        };
        Report { peers: vec!["PoCL", "Intel"], rows: speed_ups.iter().map(row).collect() }
    }

    #[test]
    fn the_table_has_both_means() {
        let report = report(&[("launch_sync", 30.0), ("scan", 4.0), ("hash", 1.0)]);
        let table = "\
            | Workload | Offload (µs) | PoCL (µs) | Intel (µs) | Speed-up over the faster |\n\
            |---|---:|---:|---:|---:|\n\
            | `launch_sync` | 1.00 | 5,000 | 30.0 | 30.0 |\n\
            | `scan` | 1.00 | 5,000 | 4.00 | 4.00 |\n\
            | `hash` | 1.00 | 5,000 | 1.00 | 1.00 |\n\
            | Geometric mean of the classic kernels (1) | | | | **4.00** |\n\
            | Geometric mean of all kernels (2) | | | | **2.00** |\n";
        assert_eq!(report.to_string(), table);
        assert!(report.missed_targets(&ON_HOST).is_empty());
    }

    #[test]
    fn each_target_can_be_missed() {
        let missed =
            report(&[("launch_sync", 3.0), ("scan", 1.2), ("hash", 0.5)]).missed_targets(&ON_HOST);
        let want = [
            "launch_sync is 3.000, not 4",
            "hash is 0.500, not 0.9",
            "the mean of the classic kernels is 1.200, not 1.5",
        ];
        assert_eq!(missed, want);
    }

    #[test]
    fn figures_have_three_digits() {
        let figures = [0.071, 28.24, 99.97, 999.7, 187_432.0, 1_163_000.0].map(figure);
        assert_eq!(figures, ["0.07", "28.2", "100", "1,000", "187,000", "1,160,000"]);
    }
}
