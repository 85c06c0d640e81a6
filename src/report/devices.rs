//! The attached phones. Its fields are the JSON of `defrost devices`.

use serde::Serialize;

use super::SCHEMA;
use super::document::{Document, Section, code, left, more, right};
use crate::base::error::Result;
use crate::base::text::{counted, lit, prose};
use crate::device::{App, Attached, HOW_TO_ATTACH};

const MOST_APPS: usize = 25;

#[derive(Serialize)]
pub struct DevicesReport {
    pub schema: u32,
    pub devices: Vec<DeviceView>,
}

#[derive(Serialize)]
pub struct DeviceView {
    #[serde(flatten)]
    attached: Attached,
    api_level: Option<u32>,
    apps: Vec<App>,
    /// Why it could not be asked.
    error: Option<String>,
}

impl DeviceView {
    /// With its API level and its apps.
    pub fn new(attached: Attached, read: Result<(u32, Vec<App>)>) -> Self {
        match read {
            Ok((api, apps)) => Self { attached, api_level: Some(api), apps, error: None },
            Err(error) => Self { attached, api_level: None, apps: Vec::new(), error: Some(error.explanation()) },
        }
    }
}

impl DevicesReport {
    pub fn new(devices: Vec<DeviceView>) -> Self {
        Self { schema: SCHEMA, devices }
    }

    pub fn document(&self) -> Document {
        if self.devices.is_empty() {
            return Document::new("No phone is attached".into(), [Section::new("").paragraph(HOW_TO_ATTACH)]);
        }
        let row = |app: &App| {
            vec![
                code(&app.package),
                app.version_name.as_ref().map(code).unwrap_or_default(),
                if app.debuggable { "debuggable" } else { "release" }.into(),
                app.pid.map(|pid| prose!("{pid}")).unwrap_or_default(),
            ]
        };
        let section = |device: &DeviceView| {
            let about = device.api_level.map_or_else(|| lit(&device.attached.state), |api| format!("API level {api}"));
            Section::new("")
                .heading(prose!("{}, {about}", lit(device.attached.label())))
                .paragraphs(device.error.as_ref().map(code))
                .table(
                    [left("App"), left("Version"), left("Build"), right("Pid")],
                    device.apps.iter().take(MOST_APPS).map(row),
                )
                .paragraphs(more(device.apps.len(), MOST_APPS, "app"))
        };
        Document::new(prose!("{} attached", counted(self.devices.len(), "phone")), self.devices.iter().map(section))
    }
}
