mod driver;
mod generated;
mod screens;
mod settings;
mod svg;
