mod commits;
mod driver;
mod evidence;
mod generated;
mod groups;
mod screens;
mod settings;
mod svg;
