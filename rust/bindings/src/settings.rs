//! Numbers and callbacks as arguments. A wrong one raises a `SetupError` that names the setting.

use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyBool;
use sternhalma_core::{AtLimit, MAX_PIECES_ANY_CAMP, Perft};
use sternhalma_engine::{Engine, Limits};

use crate::convert::from_python;
use crate::errors::{SetupError, brief};

/// An integer, NumPy's too, but not a `bool`.
pub fn integer<T: TryFrom<u64>>(value: &Bound<'_, PyAny>) -> Option<T> {
    let number: u64 = if value.is_instance_of::<PyBool>() { None } else { value.extract().ok() }?;
    number.try_into().ok()
}

/// `value` as an `int`, or a `SetupError` that names the setting and its range.
#[pyfunction]
pub fn whole_number(name: &str, value: &Bound<'_, PyAny>, least: u64, most: u64) -> PyResult<u64> {
    integer(value).filter(|number| (least..=most).contains(number)).ok_or_else(|| {
        let value = brief(value);
        SetupError::new_err(format!(
            "{name} must be a whole number from {least} to {most}, not {value}"
        ))
    })
}

macro_rules! number_setting {
    ($type:ident($integer:ty), $name:literal, $least:literal, $most:expr) => {
        pub struct $type(pub $integer);

        from_python!($type, |value| {
            Ok($type(whole_number($name, value, $least, $most as u64)? as $integer))
        });
    };
}

number_setting!(Camp(usize), "camp", 1, MAX_PIECES_ANY_CAMP);
number_setting!(Threads(usize), "threads", 1, Perft::MAX_THREADS);
number_setting!(PerftDepth(u32), "depth", 0, Perft::MAX_DEPTH);
number_setting!(DivideDepth(u32), "depth", 1, Perft::MAX_DEPTH);
number_setting!(PerftHashMb(usize), "hash_mb", 0, Perft::MAX_HASH_MB);
number_setting!(EngineHashMb(usize), "hash_mb", 1, Engine::MAX_HASH_MB);
number_setting!(Depth(u32), "depth", 1, Limits::MAX_DEPTH);
number_setting!(Level(u32), "level", 1, Limits::MAX_LEVEL);
number_setting!(Lines(usize), "lines", 1, u32::MAX);
number_setting!(Nodes(u64), "nodes", 1, u64::MAX);
number_setting!(SearchSeed(u64), "seed", 0, u64::MAX);

impl Threads {
    pub fn or_every_core(threads: Option<Threads>) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get());
        threads.map_or_else(|| cores().min(Perft::MAX_THREADS), |threads| threads.0)
    }
}

/// A number of players. The core checks that it has a seating.
pub struct Players(pub usize);

from_python!(Players, |value| {
    integer(value).map(Players).ok_or_else(|| {
        SetupError::new_err(format!("the game is for 2, 3, 4 or 6 players, not {}", brief(value)))
    })
});

/// The time for a search.
pub struct Seconds(pub Duration);

from_python!(Seconds, |value| {
    let seconds = value.extract().ok().filter(|_| !value.is_instance_of::<PyBool>());
    seconds.and_then(|seconds| Limits::seconds(seconds).ok()).map(Seconds).ok_or_else(|| {
        let value = brief(value);
        SetupError::new_err(format!("time must be seconds, over 0 and at most a year, not {value}"))
    })
});

/// The function that is told how many parts of the work are done, and how many are planned.
pub struct OnProgress(pub Py<PyAny>);

from_python!(OnProgress, |value| callback("progress", value).map(OnProgress));

/// The function that is given a search's lines after each depth.
pub struct OnDepth(pub Py<PyAny>);

from_python!(OnDepth, |value| callback("on_depth", value).map(OnDepth));

fn callback(name: &str, value: &Bound<'_, PyAny>) -> PyResult<Py<PyAny>> {
    if !value.is_callable() {
        return Err(SetupError::new_err(format!(
            "{name} must be a function, not {}",
            brief(value)
        )));
    }
    Ok(value.clone().unbind())
}

/// An `at_limit=`.
pub struct PyAtLimit(pub AtLimit);

from_python!(PyAtLimit, |value| {
    let found = value.extract().ok().and_then(AtLimit::from_name);
    found.map(PyAtLimit).ok_or_else(|| {
        SetupError::new_err(format!("at_limit is 'truncate' or 'score', not {}", brief(value)))
    })
});
