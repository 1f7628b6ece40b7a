//! Installing clmux as its users do.
