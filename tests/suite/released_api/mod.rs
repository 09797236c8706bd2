//! Programs that were written against a released version keep compiling. These modules name all of the public API of
//! `a318f8d`: each function with its signature, and each type with its fields, variants and traits. They are never
//! run, since compiling is the test, and they lose no line.
#![allow(dead_code, deprecated, clippy::type_complexity, clippy::extra_unused_lifetimes)]

/// Compiles only if the type has the traits.
macro_rules! implements {
    ($type:ty: $($traits:tt)+) => {{
        fn check<T: $($traits)+>() {}
        check::<$type>();
    }};
}

mod calibration;
mod capture;
mod demo;
mod display;
mod editor;
mod fitting;
mod formats;
mod geometry;
mod impossible;
mod lumigraph;
mod project;
mod proxy;
mod render;
mod station;
mod tracking;
