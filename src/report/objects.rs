//! Objects of one dump. Its fields are the JSON of `defrost objects`.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::Serialize;

use super::SCHEMA;
use super::document::{Document, Section, code, left, right};
use super::leaks::steps::{self, Quotes, StepView};
use crate::base::text::{Prose, counted, lit, prose};
use crate::base::units::bytes;
use crate::code::names;
use crate::heap::explore::list::{ObjectList, Selection};
use crate::heap::explore::value::{ObjectLine, Value};
use crate::heap::explore::view::{FieldValue, ObjectView};
use crate::heap::holdings::Holdings;
use crate::heap::leaks::reference::Reference;

/// In a table's cell.
const LONGEST_VALUE: usize = 80;

#[derive(Serialize)]
pub struct ObjectsReport {
    pub schema: u32,
    pub dump: String,
    /// With those that are left out.
    pub count: usize,
    pub objects: Vec<ObjectRow>,
    /// Only when nothing is asked for: what retains most comes first.
    pub classes: Vec<ClassRow>,
    #[serde(flatten)]
    pub detail: Option<Arc<Detail>>,
    #[serde(skip)]
    title: Prose,
}

#[derive(Serialize)]
pub struct ObjectRow {
    pub id: u64,
    pub class_name: Arc<str>,
    pub shallow_bytes: u64,
    pub retained_bytes: u64,
    pub value: Option<String>,
    /// By strong references, from a root.
    pub held: bool,
    #[serde(flatten)]
    pub detail: Option<Arc<Detail>>,
    #[serde(skip)]
    is_text: bool,
}

#[derive(Serialize)]
pub struct ClassRow {
    pub class_name: Arc<str>,
    pub retained_bytes: u64,
}

#[derive(Serialize)]
pub struct Detail {
    pub fields: Vec<FieldRow>,
    pub held_by: Vec<ReferrerRow>,
    pub referrer_count: usize,
    pub roots: Vec<String>,
    pub path: Vec<Reference>,
    pub steps: Vec<StepView>,
    #[serde(skip)]
    lines: Vec<String>,
}

#[derive(Serialize)]
pub struct FieldRow {
    pub name: Arc<str>,
    pub value: Option<String>,
    /// These two are of the object that it points at.
    pub id: Option<u64>,
    pub class_name: Option<Arc<str>>,
    #[serde(skip)]
    cell: Prose,
}

#[derive(Serialize)]
pub struct ReferrerRow {
    pub reference: Reference,
    pub strong: bool,
    #[serde(flatten)]
    pub object: ObjectRow,
}

impl ObjectRow {
    fn new(line: &ObjectLine) -> Self {
        Self {
            id: line.id,
            class_name: line.class.clone(),
            shallow_bytes: line.shallow,
            retained_bytes: line.retained,
            value: line.value.as_ref().map(|value| value.as_str().to_owned()),
            held: line.is_held,
            detail: None,
            is_text: matches!(line.value, Some(Value::Text(_))),
        }
    }

    fn name(&self) -> String {
        lit(format!("{} {:#x}", names::short_class(&self.class_name), self.id))
    }

    fn value_cell(&self) -> Prose {
        let shown = |value: &String| {
            let mut start: String = value.chars().take(LONGEST_VALUE).collect();
            if start.len() < value.len() {
                start.push('…');
            }
            lit(if self.is_text { format!("\"{start}\"") } else { start })
        };
        let garbage = (!self.held).then(|| "(not strongly held)".to_owned());
        self.value.iter().map(shown).chain(garbage).collect::<Vec<_>>().join(" ").into()
    }
}

impl ObjectsReport {
    pub fn of_list(holdings: &Holdings, selection: &Selection, list: &ObjectList) -> Self {
        let mut classes = Vec::new();
        let title = match selection {
            Selection::Class(name) => prose!("{} of {}", counted(list.count, "instance"), lit(name)),
            Selection::Text(text) => prose!("{} with {}", counted(list.count, "string"), lit(text)),
            _ => {
                let retained = holdings.class_retained().into_iter().flatten();
                classes
                    .extend(retained.map(|(name, &size)| ClassRow { class_name: name.clone(), retained_bytes: size }));
                classes.sort_by_key(|row| (Reverse(row.retained_bytes), row.class_name.clone()));
                "What retains most".into()
            }
        };
        let objects = list.lines.iter().map(ObjectRow::new).collect();
        Self { schema: SCHEMA, dump: holdings.names.concat(), count: list.count, objects, classes, detail: None, title }
    }

    pub fn of_object(holdings: &Holdings, view: &ObjectView) -> Self {
        let field = |(name, value): &(Arc<str>, FieldValue)| match value {
            FieldValue::Primitive(text) => {
                FieldRow { name: name.clone(), value: Some(text.clone()), id: None, class_name: None, cell: code(text) }
            }
            FieldValue::Object(line) => {
                let row = ObjectRow::new(line);
                let cell = prose!("{} {}", row.name(), row.value_cell());
                FieldRow {
                    name: name.clone(),
                    value: row.value,
                    id: Some(row.id),
                    class_name: Some(row.class_name),
                    cell,
                }
            }
        };
        let root = |(kind, thread): &(crate::heap::hprof::Root, Option<String>)| match thread {
            Some(thread) => format!("{}, on {thread}", kind.name()),
            None => kind.name().to_owned(),
        };
        let referrers = view.referrers.iter().map(|it| ReferrerRow {
            reference: it.reference.clone(),
            strong: it.is_strong,
            object: ObjectRow::new(&it.line),
        });
        let route = view.route.iter();
        let detail = Arc::new(Detail {
            fields: view.values.iter().map(field).collect(),
            held_by: referrers.collect(),
            referrer_count: view.referrer_count,
            roots: view.roots.iter().map(root).collect(),
            path: route.clone().flat_map(|route| &route.steps).map(|step| step.reference.clone()).collect(),
            steps: route.clone().flat_map(steps::of).collect(),
            lines: route.flat_map(|route| steps::lines(route, Quotes::Shown)).collect(),
        });
        let own = ObjectRow { detail: Some(detail.clone()), ..ObjectRow::new(&view.own) };
        Self {
            schema: SCHEMA,
            dump: holdings.names.concat(),
            count: 1,
            title: prose!("{}, retaining {}", own.name(), bytes(own.retained_bytes)),
            objects: vec![own],
            classes: Vec::new(),
            detail: Some(detail),
        }
    }

    pub fn document(&self, top: usize) -> Document {
        let row = |it: &ObjectRow| {
            let sizes = [it.retained_bytes, it.shallow_bytes].map(|size| bytes(size).into());
            [vec![code(format!("{:#x}", it.id))], sizes.into(), vec![code(&it.class_name), it.value_cell()]].concat()
        };
        let head = [left("Id"), right("Retained"), right("Shallow"), left("Class"), left("Value")];
        let objects = Section::new("").table(head, self.objects.iter().take(top).map(row));
        let class = |it: &ClassRow| vec![bytes(it.retained_bytes).into(), code(&it.class_name)];
        let classes =
            Section::new("Classes").table([right("Retained"), left("Class")], self.classes.iter().take(top).map(class));
        let mut sections = vec![objects.paragraphs(rest(self.count, top.min(self.objects.len()), "object")), classes];
        if let Some(detail) = &self.detail {
            sections.extend(detail.sections(top));
        }
        Document::new(self.title.clone(), sections)
    }
}

fn rest(count: usize, shown: usize, noun: &str) -> Option<Prose> {
    (count > shown).then(|| prose!("And {}.", counted(count - shown, &format!("more {noun}"))))
}

impl Detail {
    fn sections(&self, top: usize) -> [Section; 3] {
        let referrer = |it: &ReferrerRow| {
            let grip = if it.strong || !it.object.held { "" } else { " (weak)" };
            vec![
                prose!("{}{grip}", lit(it.reference.short())),
                prose!("{} {}", it.object.name(), it.object.value_cell()),
            ]
        };
        let path = Section::new("Path from a GC root");
        [
            if self.lines.is_empty() {
                path.paragraph("None: it is garbage, or only weakly held.")
            } else {
                path.code("text", self.lines.clone())
            },
            Section::new("Referrers")
                .bullets(self.roots.iter().map(|root| prose!("A {}", lit(root))))
                .table([left("Reference"), left("In")], self.held_by.iter().take(top).map(referrer))
                .paragraphs(rest(self.referrer_count, top.min(self.held_by.len()), "referrer")),
            Section::new("Fields").table(
                [left("Field"), left("Value")],
                self.fields.iter().map(|it| vec![code(&it.name), it.cell.clone()]),
            ),
        ]
    }
}
