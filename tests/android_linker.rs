//! The Android build under Android's own linker.
