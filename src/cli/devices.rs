//! `defrost devices`.

use super::{Context, Outcome, output};
use crate::base::error::Result;
use crate::device::{Access, Adb, Attached, Phone};
use crate::report::devices::{DeviceView, DevicesReport};

pub fn run(context: &Context) -> Result<Outcome> {
    let progress = output::progress();
    let access = context.request.access(None)?;
    let view = |attached: Attached| {
        let access = Access { serial: Some(attached.serial.clone()), ..access.clone() };
        let read = Phone::connect(&access, &progress).and_then(|phone| Ok((phone.api, phone.apps(&progress)?)));
        DeviceView::new(attached, read)
    };
    let report =
        DevicesReport::new(Adb::find(access.adb.as_deref())?.attached(&progress)?.into_iter().map(view).collect());
    context.emit(&report, || report.document())?;
    Ok(Outcome::Done)
}
