mod commits;
mod driver;
mod evidence;
mod generated;
mod screens;
mod settings;
mod svg;
