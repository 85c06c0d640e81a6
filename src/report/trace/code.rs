//! The frames and slices that a trace names, retraced and placed in the checkout.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::text::{Prose, lit, prose};
use crate::code::frame::{Frame, JavaFrame};
use crate::code::mapping::Mappings;
use crate::code::ownership::{Owner, Ownership};
use crate::code::retrace::{self, Fit};
use crate::code::{callbacks, names};
use crate::source::{Place, Sources};
use crate::trace::locks;
use crate::trace::slice_names::composable;

#[derive(Clone, Debug, Serialize)]
pub struct CodeView {
    /// `owner`, `waiter`, `composable` or `section`.
    pub role: &'static str,
    pub frame: Named,
    pub place: Option<Place>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Named {
    Frame(Frame),
    Slice(String),
}

pub struct Placer<'a> {
    pub mappings: &'a Mappings,
    pub sources: &'a Sources,
    pub process: Option<&'a str>,
}

impl Placer<'_> {
    pub fn frames(&self, code: &[(&'static str, JavaFrame)]) -> Result<Vec<CodeView>> {
        if code.is_empty() {
            return Ok(Vec::new());
        }
        let ownership = Ownership::new(self.process, None);
        let mut fit = retrace::fit(code.iter().map(|(_, frame)| frame), self.mappings)?;
        let mut views = Vec::new();
        for (role, raw) in code.iter().cloned() {
            let frame = match &mut fit {
                Fit::Mapping(retracer) => retracer.innermost(raw),
                _ => Frame::Java(raw),
            };
            let place =
                if ownership.of(&frame) == Owner::Platform { None } else { self.sources.place_in_package(&frame) };
            views.push(CodeView { role, frame: Named::Frame(frame), place });
        }
        Ok(views)
    }

    /// The app's composable or callback that a slice names, whether or not there is a checkout.
    pub fn app_code_in(&self, slice: &str) -> Option<String> {
        let ownership = Ownership::new(self.process, None);
        if let Some(frame) = composable(slice).map(Frame::Java) {
            return (ownership.of(&frame) == Owner::App).then(|| frame.brief());
        }
        let method = callbacks::method_of(slice)?;
        let class = callbacks::classes_in(slice).into_iter().find(|class| ownership.of_class(class) == Owner::App)?;
        Some(format!("{}.{method}", names::simple(&class)))
    }

    pub fn is_the_apps(&self, code: &CodeView) -> bool {
        matches!(&code.frame, Named::Frame(frame) if Ownership::new(self.process, None).of(frame) == Owner::App)
    }

    /// `None` unless the checkout has it.
    pub fn slice(&self, name: &str) -> Option<CodeView> {
        let place = Some(place_of_slice(self.sources, name)?);
        Some(CodeView { role: "section", frame: Named::Slice(name.to_owned()), place })
    }
}

pub fn place_of_slice(sources: &Sources, name: &str) -> Option<Place> {
    match composable(name).or_else(|| locks::blocked_at(name)) {
        Some(frame) => sources.place_in_package(&Frame::Java(frame)),
        None => sources.place_slice(name),
    }
}

impl CodeView {
    /// `Store.save(Store.kt:4)`.
    pub fn brief(&self) -> String {
        match &self.frame {
            Named::Frame(frame) => frame.brief(),
            Named::Slice(name) => name.clone(),
        }
    }

    pub fn describe(&self) -> Prose {
        let Some(place) = &self.place else { return prose!("{} at {}", self.role, lit(self.brief())) };
        let place = format!("{}{}", lit(place.spot()), place.remarks());
        match &self.frame {
            Named::Frame(frame) => prose!("{} at {} in {place}", self.role, lit(frame.short())),
            Named::Slice(name) => prose!("{} is in {place}", lit(name)),
        }
    }
}
