//! Rust errors as the classes of `web/lib/errors.js`.

use sternhalma_core as core;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./errors.js")]
extern "C" {
    type SetupError;
    #[wasm_bindgen(constructor)]
    fn new(message: &str) -> SetupError;

    type NotationError;
    #[wasm_bindgen(constructor)]
    fn new(message: &str) -> NotationError;

    type IllegalMoveError;
    #[wasm_bindgen(constructor)]
    fn new(message: &str, reason: &str, segment: Option<usize>) -> IllegalMoveError;
}

/// An error to throw.
pub struct Thrown(JsValue);

pub type Throws<T> = Result<T, Thrown>;

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> JsValue {
        thrown.0
    }
}

impl From<core::SetupError> for Thrown {
    fn from(error: core::SetupError) -> Thrown {
        Thrown(SetupError::new(&error.0).into())
    }
}

impl From<core::NotationError> for Thrown {
    fn from(error: core::NotationError) -> Thrown {
        Thrown(NotationError::new(&error.0).into())
    }
}

impl From<core::IllegalMove> for Thrown {
    fn from(error: core::IllegalMove) -> Thrown {
        Thrown(IllegalMoveError::new(&error.to_string(), error.reason.name(), error.segment).into())
    }
}

impl From<core::FenError> for Thrown {
    fn from(error: core::FenError) -> Thrown {
        match error {
            core::FenError::Notation(error) => error.into(),
            core::FenError::Setup(error) => error.into(),
        }
    }
}

impl From<core::ConcessionError> for Thrown {
    fn from(error: core::ConcessionError) -> Thrown {
        match error {
            core::ConcessionError::Setup(error) => error.into(),
            core::ConcessionError::Over(error) => error.into(),
        }
    }
}

impl From<core::PerftError> for Thrown {
    fn from(error: core::PerftError) -> Thrown {
        core::SetupError(error.to_string()).into()
    }
}
