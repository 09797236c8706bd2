//! End-to-end tests, through the program and the library. They are one binary, to keep link times down.
//!
//! Those marked as ignored need the real captures in `../shared/data`; `scripts/test` runs them where it finds those.
//! On Windows and macOS, so are those that need X11, Monado, or another program that `scripts/peers` installs on Linux.

mod architecture;
mod camera_paths;
mod cameras_and_phones;
mod demo;
mod desktop;
mod detail;
mod editing;
mod exact_modeling;
mod first_job;
mod fitted_shapes;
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
mod masks;
mod mock;
mod monado;
mod nothing_in_silence;
mod pairs;
mod pose_files;
mod posing;
mod props;
mod protocols;
mod publishing;
mod railings;
mod real_lumigraphs;
mod real_rigs;
mod real_scenes;
mod reference_pictures;
mod refined_poses;
mod released_api;
mod released_commands;
mod rendering;
mod scene_file;
mod screen;
mod shaders;
mod stream_faults;
mod takes;
mod toy_crane;
mod tracking;
mod trimming;
mod wall;
mod window;
