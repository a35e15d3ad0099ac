//! The planners against their rules, exhaustive search and the best known routes.

mod optimality;
mod orienteering;
mod rules;
mod simulation;
mod world;
