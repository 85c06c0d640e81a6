//! Which app a pull is of, and where its files go.

use std::path::PathBuf;

use super::Request;
use crate::anr::console::Console;
use crate::base::error::{Error, Result};
use crate::base::{files, variable};
use crate::pull::{Crashlytics, Play, Sentry, Service};
use crate::source::gradle;

/// From the flags.
pub struct AppNames {
    pub package: Option<String>,
    pub firebase_app: Option<String>,
    pub sentry_org: Option<String>,
    pub sentry_project: Option<String>,
}

impl Request {
    /// A flag goes before a variable, that before the config, and that before the checkout's own files.
    pub fn service(&self, console: Console, flags: AppNames) -> Result<Box<dyn Service>> {
        let config = &self.config;
        let missing = |what: &str, remedy: &str| Error::new(format!("nothing says which {what} to pull from"), remedy);
        let is_configured_app = flags.package.is_none() || config.package.is_none() || flags.package == config.package;
        let package = flags.package.or(config.package.clone());
        Ok(match console {
            Console::Play => {
                let package =
                    package.ok_or_else(|| missing("app", "Pass --package, or run `defrost init` in its checkout."))?;
                Box::new(Play { package })
            }
            Console::Crashlytics => {
                let configured = config.firebase_app.clone().filter(|_| is_configured_app);
                let in_checkout = || gradle::firebase_app_under(&self.root, package.as_deref());
                let remedy =
                    "Pass --app with `mobilesdk_app_id` from google-services.json, or set project.firebase_app.";
                let app = flags
                    .firebase_app
                    .or(configured)
                    .or_else(in_checkout)
                    .ok_or_else(|| missing("Firebase app", remedy))?;
                Box::new(Crashlytics::new(&app, package)?)
            }
            Console::Sentry => {
                let organization = flags.sentry_org.or(variable("SENTRY_ORG")).or(config.sentry_org.clone());
                let project = flags.sentry_project.or(variable("SENTRY_PROJECT")).or(config.sentry_project.clone());
                Box::new(Sentry {
                    organization: organization
                        .ok_or_else(|| missing("organization", "Set SENTRY_ORG, or pass --org."))?,
                    project: project.ok_or_else(|| missing("project", "Set SENTRY_PROJECT, or pass --project."))?,
                    package,
                })
            }
        })
    }

    /// One for each week, so that a pull goes on from an earlier one and last month's samples stay out of it.
    pub fn pull_folder(&self, console: Console, package: Option<&str>, now: jiff::Timestamp) -> Result<PathBuf> {
        let own = files::own_folder(&self.root)?;
        let week = jiff::tz::Offset::UTC.to_datetime(now).strftime("%G-W%V");
        let app = package.map(|package| format!("{}-", package.replace(['/', '\\', ':'], "_"))).unwrap_or_default();
        Ok(own.join("pulls").join(format!("{console}-{app}{week}")))
    }
}
