//! The flags that say what each eye sees, which every command that draws shares.

use clap::{Args, ValueEnum};
use vergence::render::Stereo;
use vergence::station;

use super::values;

#[derive(Args)]
pub struct Eyes {
    /// How the two eyes share the picture [default: mono]
    #[arg(long, value_name = "MODE", value_parser = values::stereo())]
    pub stereo: Option<Stereo>,
    /// Put each eye's picture where the other's would be
    #[arg(long)]
    pub swap_eyes: bool,
    /// What the right eye sees at a stereo pair; the lumigraph is drawn at a comfortable distance
    #[arg(long, value_name = "SOURCE", default_value = "photo")]
    pub second_eye: SecondEye,
}

impl Eyes {
    pub fn apply(&self, options: &mut station::Options) {
        options.stereo = self.stereo;
        options.swap_eyes = self.swap_eyes;
        options.lumigraph_eye = self.second_eye == SecondEye::Lumigraph;
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum SecondEye {
    Photo,
    Lumigraph,
}
