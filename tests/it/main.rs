//! Tests against real data and independent answers, in one binary so that they link once.

mod support;

mod autoencoder;
mod calibration;
mod library;
mod novelty;
mod regions;
mod table;

mod geo;

mod belief;

mod scene;

mod spectra;

mod traverse;

mod mission;

mod samples;

mod render;

mod cli;
mod layers;

mod compare;
mod first_mission;
mod monkey;
mod novelty_workspace;
mod unmapped;
mod window;
