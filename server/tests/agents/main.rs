mod access;
mod gateway;
mod limits;
mod scenarios;
mod stage;
mod stores;
