//! Rust errors as the Python exceptions of `sternhalma._errors`.

use pyo3::prelude::*;
use pyo3::types::{PySlice, PyString};
use sternhalma_core as core;
use sternhalma_sim::BatchError;
use sternhalma_sim::encoding::ActionError;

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

impl Raise for core::ConcessionError {
    fn raise(self) -> PyErr {
        match self {
            core::ConcessionError::Setup(error) => error.raise(),
            core::ConcessionError::Over(error) => error.raise(),
        }
    }
}

impl Raise for core::PerftError {
    fn raise(self) -> PyErr {
        SetupError::new_err(self.to_string())
    }
}

impl Raise for ActionError {
    fn raise(self) -> PyErr {
        illegal_action(self.to_string(), &self)
    }
}

impl Raise for BatchError {
    fn raise(self) -> PyErr {
        illegal_action(self.to_string(), &self.cause)
    }
}

fn illegal_action(message: String, cause: &ActionError) -> PyErr {
    let (reason, segment) = match cause {
        ActionError::NoSuchMove(_) => (core::Reason::NoPiece, None),
        ActionError::Illegal(refusal) => (refusal.reason, refusal.segment),
    };
    IllegalMoveError::new_err((message, reason.name(), segment))
}

const BRIEF_CHARACTERS: usize = 40;

pub fn brief(value: &Bound<'_, PyAny>) -> String {
    brief_up_to(value, BRIEF_CHARACTERS)
}

/// A user's value for a message: its `repr`, on one line, and cut after `limit` characters.
#[pyfunction]
#[pyo3(name = "brief", signature = (value, limit = BRIEF_CHARACTERS))]
pub fn brief_up_to(value: &Bound<'_, PyAny>, limit: usize) -> String {
    const QUOTES: usize = 2;
    let text = if value.is_exact_instance_of::<PyString>() {
        value.get_item(PySlice::new(value.py(), 0, limit as isize + 1, 1)).and_then(|s| s.repr())
    } else {
        value.repr()
    };
    // Python refuses to print a huge integer.
    let Ok(text) = text else { return "that value".into() };
    let text = text.to_string_lossy().replace('\n', " ");
    if text.chars().count() <= limit + QUOTES {
        return text;
    }
    text.chars().take(limit).chain("...".chars()).collect()
}
