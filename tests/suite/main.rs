//! End-to-end tests, through the program and the library. They are one binary, to keep link times down.
//!
//! Those marked as ignored need the real captures in `../shared/data`; `scripts/test` runs them where it finds those.

mod architecture;
mod demo;
mod editing;
mod footage;
mod formats;
mod gamepad;
mod harness;
mod headset;
mod held_out;
mod import;
mod impossible;
mod impossible_authoring;
mod lenses;
mod limits;
mod lumigraph;
mod manual;
mod mock;
mod monado;
mod pairs;
mod pose_files;
mod posing;
mod props;
mod protocols;
mod real_lumigraphs;
mod real_rigs;
mod real_scenes;
mod released_api;
mod released_commands;
mod rendering;
mod screen;
mod stream_faults;
mod takes;
mod tracking;
mod trimming;
mod wall;
mod window;
