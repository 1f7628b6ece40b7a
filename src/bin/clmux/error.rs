//! What stops the command from doing its job is a message for the user.

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
