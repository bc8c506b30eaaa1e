//! Rust errors as the Python exceptions of `sternhalma._errors`.

use pyo3::prelude::*;
use sternhalma_core as core;

pyo3::import_exception!(sternhalma._errors, SetupError);
pyo3::import_exception!(sternhalma._errors, NotationError);
pyo3::import_exception!(sternhalma._errors, IllegalMoveError);

/// An error with a Python counterpart.
pub trait Raise {
    fn raise(self) -> PyErr;
}

impl Raise for core::SetupError {
    fn raise(self) -> PyErr {
        SetupError::new_err(self.0)
    }
}

impl Raise for core::NotationError {
    fn raise(self) -> PyErr {
        NotationError::new_err(self.0)
    }
}

impl Raise for core::IllegalMove {
    fn raise(self) -> PyErr {
        IllegalMoveError::new_err((self.to_string(), self.reason.name(), self.segment))
    }
}

impl Raise for core::FenError {
    fn raise(self) -> PyErr {
        match self {
            core::FenError::Notation(error) => error.raise(),
            core::FenError::Setup(error) => error.raise(),
        }
    }
}

impl Raise for core::PerftError {
    fn raise(self) -> PyErr {
        SetupError::new_err(self.to_string())
    }
}

/// A value for a message: its `repr`, cut short.
pub fn shown(value: &Bound<'_, PyAny>) -> String {
    const LIMIT: usize = 40;
    let Ok(text) = value.repr() else { return "that value".into() };
    let text = text.to_string_lossy().replace('\n', " ");
    match text.char_indices().nth(LIMIT) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
