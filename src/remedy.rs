//! How to install what Vergence needs, in the words of the system that it runs on.

/// The one of three texts that fits this system.
const fn here(windows: &'static str, macos: &'static str, linux: &'static str) -> &'static str {
    if cfg!(windows) {
        windows
    } else if cfg!(target_os = "macos") {
        macos
    } else {
        linux
    }
}

pub(crate) const FFMPEG: &str = here(
    "winget install Gyan.FFmpeg, and then open a new terminal",
    "brew install ffmpeg",
    "Debian and Ubuntu: apt install ffmpeg",
);

pub(crate) const COLMAP: &str = here(
    "unzip its Windows release from colmap.github.io, and add the folder with COLMAP.bat to PATH",
    "brew install colmap",
    "Debian and Ubuntu: apt install colmap",
);

pub(crate) const HEIC: &str = here(
    "winget install ImageMagick.ImageMagick, and then open a new terminal",
    "brew install libheif",
    "Debian and Ubuntu: apt install libheif-examples",
);

pub(crate) const VULKAN: &str = here(
    "install the newest driver from your graphics card's maker",
    "install MoltenVK 1.3 or later (brew install molten-vk vulkan-loader)",
    "install your graphics card's Vulkan driver, or a software one \
     (Debian and Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)",
);

pub(crate) const VALIDATION_LAYER: &str = here(
    "winget install KhronosGroup.VulkanSDK",
    "brew install vulkan-validationlayers",
    "Debian and Ubuntu: apt install vulkan-validationlayers",
);

pub(crate) const OPENXR_LOADER: &str = here(
    "it is built into Vergence, so install that again",
    "use a headset on Windows or Linux",
    "Debian and Ubuntu: apt install libopenxr-loader1",
);
