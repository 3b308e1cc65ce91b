#![recursion_limit = "256"]

mod branches;
mod characters;
mod content;
mod durability;
mod events;
mod form;
mod prompt;
mod puppet;
mod sessions;
mod surface;
mod tavern;
mod temporary;
mod transfer;
mod turns;
