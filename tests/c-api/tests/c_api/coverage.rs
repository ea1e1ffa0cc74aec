//! Compares what the suite has seen each function return with what the reference says that it can.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::in_repository;

/// They ask for what no device has, so the reference lists a refusal in place of success.
const NEVER_SUCCEED: [&str; 2] =
    ["olGetKernelMaxCooperativeGroupCount", "olPlatformRegisterRPCCallback"];

/// Fails unless each function of `header` and its twin have succeeded, and have given each documented error.
pub(crate) fn check(printed: &str, header: &str) {
    let mut missing = missing(printed);
    missing.retain(|it| {
        it.split_once(' ').is_some_and(|(name, _)| header.contains(&format!("{name}(")))
    });
    assert!(missing.is_empty(), "no test has these outcomes:\n{}", missing.join("\n"));
}

fn missing(printed: &str) -> Vec<String> {
    // A test in offload-tblgen keeps this page true to the description.
    let page = fs::read_to_string(in_repository("docs/generated/c-api-reference.md")).unwrap();
    let sections = page.split("\n### ").skip(1).filter_map(|section| section.split_once('\n'));
    let sections = BTreeMap::from_iter(sections);
    let numbers = BTreeMap::from_iter(codes(sections["ol_errc_t"]));
    let seen = BTreeSet::from_iter(printed.lines().filter_map(|it| it.strip_prefix("outcome ")));

    let mut missing = Vec::new();
    for (function, section) in sections.iter().filter(|(title, _)| !title.starts_with("ol_")) {
        let success = (!NEVER_SUCCEED.contains(function)).then_some("SUCCESS");
        let common = success.into_iter().chain((*function != "olInit").then_some("UNINITIALIZED"));
        for code in common.chain(codes(section).map(|(code, _)| code)) {
            for name in [function.to_string(), format!("{function}WithCodeLoc")] {
                if !seen.contains(&*format!("{name} {}", numbers[code])) {
                    missing.push(format!("{name} {code}"));
                }
            }
        }
    }
    missing
}

/// The first two cells of each row that starts with an error code.
fn codes(section: &str) -> impl Iterator<Item = (&str, &str)> {
    let rows =
        section.lines().filter_map(|line| line.strip_prefix("| `OL_ERRC_")?.split_once("` | "));
    rows.map(|(code, rest)| (code, rest.split_once(" |").map_or(rest, |(cell, _)| cell)))
}

#[test]
fn notices_each_outcome_that_has_no_test() {
    let missing = missing("outcome olMemAlloc 8\n");
    let lacks = |outcome: &str| missing.iter().any(|it| it == outcome);
    assert!(lacks("olMemAllocWithCodeLoc INVALID_SIZE") && lacks("olMemAlloc OUT_OF_RESOURCES"));
    assert!(!lacks("olMemAlloc INVALID_SIZE"));
    let successes = missing.iter().filter(|it| it.ends_with(" SUCCESS"));
    assert!(successes.count() >= 2 * 40);
}
