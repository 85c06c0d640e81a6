//! What defrost knows of Android, from the tables that it judges by. Its fields are the JSON of `defrost rules`.

use serde::Serialize;

use super::SCHEMA;
use super::document::{Document, Section, code, left};
use crate::anr::verdict::patterns;
use crate::base::text::{Prose, listing, lit, prose};
use crate::code::{names, sdks};
use crate::heap::android::{self, known};

#[derive(Serialize)]
pub struct RulesReport {
    schema: u32,
    patterns: Vec<Pattern>,
    sdks: Vec<&'static str>,
    leak_rules: Vec<LeakRule>,
    known_leaks: Vec<KnownLeak>,
}

#[derive(Serialize)]
struct Pattern {
    id: &'static str,
    advice: &'static str,
}

#[derive(Serialize)]
struct LeakRule {
    classes: &'static [&'static str],
    gone_when: &'static str,
}

#[derive(Serialize)]
struct KnownLeak {
    reference: String,
    from_api_level: u32,
    /// `None` if it has not been fixed.
    to_api_level: Option<u32>,
    what: &'static str,
}

impl RulesReport {
    pub fn new() -> Self {
        let known_leak = |leak: &known::KnownLeak| KnownLeak {
            reference: leak.site.to_string(),
            from_api_level: *leak.api_levels.start(),
            to_api_level: Some(*leak.api_levels.end()).filter(|&level| level != known::LATEST),
            what: leak.what,
        };
        let mut sdks: Vec<_> = sdks::names().collect();
        sdks.sort_by_key(|name| name.to_lowercase());
        Self {
            schema: SCHEMA,
            patterns: patterns::all().map(|(id, advice)| Pattern { id, advice }).collect(),
            sdks,
            leak_rules: android::ways_to_be_gone()
                .map(|(classes, gone_when)| LeakRule { classes, gone_when })
                .collect(),
            known_leaks: known::LEAKS.iter().map(known_leak).collect(),
        }
    }

    pub fn document(&self) -> Document {
        let opening =
            Section::new("").paragraph("`defrost rules` prints this page, from the tables that defrost judges by.");
        let patterns = Section::new("ANR patterns")
            .paragraph("A pattern that matches is named in `verdict.patterns`, and its advice comes first.")
            .table([left("Id"), left("Advice")], self.patterns.iter().map(|it| vec![code(it.id), it.advice.into()]));
        let sdks = Section::new("SDKs").paragraph(prose!(
            "A wait inside one of these is put down to it by name: {}.",
            listing(&self.sdks, usize::MAX)
        ));
        let rule = |rule: &LeakRule| {
            let mut classes: Vec<_> = rule.classes.iter().map(|class| lit(names::simple(class))).collect();
            classes.dedup();
            vec![classes.join(", ").into(), Prose::from(rule.gone_when)]
        };
        let rules = Section::new("Leak rules")
            .paragraph("An object that is gone, and that a GC root still reaches, has leaked. Subclasses count too.")
            .table([left("Class"), left("Gone when")], self.leak_rules.iter().map(rule));
        let known = Section::new("Android's own leaks")
            .paragraph("The references and their API levels are facts from LeakCanary's list.")
            .table(
                [left("Reference"), left("API levels"), left("What happens")],
                self.known_leaks.iter().map(KnownLeak::row),
            );
        Document::new("Patterns and rules".into(), [opening, patterns, sdks, rules, known])
    }
}

impl KnownLeak {
    fn row(&self) -> Vec<Prose> {
        let levels = match (self.from_api_level, self.to_api_level) {
            (from, None) => prose!("From {from}"),
            (from, Some(to)) if from == to => prose!("{from}"),
            (from, Some(to)) => prose!("{from} to {to}"),
        };
        vec![code(&self.reference), levels, self.what.into()]
    }
}
