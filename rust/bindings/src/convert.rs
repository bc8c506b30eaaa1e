//! Python values as holes, colours, rules and numbers, and back.

use std::ops::RangeInclusive;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyBytes, PyDict, PyIterator, PyString, PyTuple, PyType};
use sternhalma_core::{Color, Hole, HoleSet, Perft, Rules};

use crate::errors::{NotationError, Raise, SetupError, brief};

/// An argument that is converted by hand, for the sake of a clear error.
pub type Arg<'a, 'py> = &'a Bound<'py, PyAny>;

fn integer(value: Arg) -> Option<u64> {
    if value.is_instance_of::<PyBool>() { None } else { value.extract().ok() }
}

/// An integer setting, NumPy's too, that must lie in `range`.
pub fn number(name: &str, value: Arg, range: RangeInclusive<u64>) -> PyResult<u64> {
    integer(value).filter(|number| range.contains(number)).ok_or_else(|| {
        let (least, most, value) = (range.start(), range.end(), brief(value));
        SetupError::new_err(format!(
            "{name} must be a whole number from {least} to {most}, not {value}"
        ))
    })
}

/// `None` means every core.
pub fn threads(value: Option<Arg>) -> PyResult<usize> {
    let most = Perft::MAX_THREADS;
    match value {
        Some(value) => Ok(number("threads", value, 1..=most as u64)? as usize),
        None => Ok(std::thread::available_parallelism().map_or(1, |cores| cores.get().min(most))),
    }
}

/// An optional function, which other threads may call.
pub fn callback(name: &str, value: Option<Arg>) -> PyResult<Option<Py<PyAny>>> {
    match value {
        Some(value) if !value.is_callable() => {
            Err(SetupError::new_err(format!("{name} must be a function, not {}", brief(value))))
        }
        _ => Ok(value.map(|value| value.clone().unbind())),
    }
}

pub fn players(value: Arg) -> PyResult<usize> {
    integer(value).and_then(|players| players.try_into().ok()).ok_or_else(|| {
        SetupError::new_err(format!("the game is for 2, 3, 4 or 6 players, not {}", brief(value)))
    })
}

pub fn hole(value: Arg) -> PyResult<Hole> {
    if let Ok(name) = value.cast::<PyString>() {
        return name.to_string_lossy().parse().map_err(Raise::raise);
    }
    integer(value).and_then(|number| Hole::new(number.try_into().ok()?)).ok_or_else(|| {
        NotationError::new_err(format!(
            "{} is not a hole: give a number from 0 to 120, or a name such as e5",
            brief(value)
        ))
    })
}

/// The items of a collection of holes. Text, bytes and dicts iterate too, but not over holes.
pub fn hole_items<'py>(value: Arg<'_, 'py>) -> Option<Bound<'py, PyIterator>> {
    let misleads = value.is_instance_of::<PyString>()
        || value.is_instance_of::<PyBytes>()
        || value.is_instance_of::<PyDict>();
    value.try_iter().ok().filter(|_| !misleads)
}

pub fn holes_to_python<'py>(py: Python<'py>, holes: &[Hole]) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(py, holes.iter().map(|hole| hole.number()))
}

pub fn set_to_python(py: Python<'_>, holes: HoleSet) -> PyResult<Bound<'_, PyTuple>> {
    holes_to_python(py, &Vec::from_iter(holes.sorted()))
}

pub fn colors_to_python(
    py: Python<'_>,
    colors: impl Iterator<Item = Color>,
) -> PyResult<Bound<'_, PyTuple>> {
    PyTuple::new(py, colors.map(|color| color_to_python(py, color)).collect::<PyResult<Vec<_>>>()?)
}

fn color_class(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "sternhalma._values", "Color")
}

pub fn color(value: Arg) -> PyResult<Color> {
    let named = |name: Arg| {
        let name = name.cast::<PyString>().ok()?.to_str().ok()?;
        Color::ALL.into_iter().find(|color| color.name() == name)
    };
    if let Some(color) = named(value) {
        return Ok(color);
    }
    // The enum reads other spellings, and words the refusal.
    let member = color_class(value.py())?.call1((value,))?;
    named(&member).ok_or_else(|| SetupError::new_err(format!("{} is not a colour", brief(value))))
}

pub fn color_to_python(py: Python<'_>, color: Color) -> PyResult<&Py<PyAny>> {
    static MEMBERS: PyOnceLock<Vec<Py<PyAny>>> = PyOnceLock::new();
    let members = MEMBERS.get_or_try_init(py, || {
        color_class(py)?.try_iter()?.map(|member| Ok(member?.unbind())).collect::<PyResult<_>>()
    })?;
    Ok(&members[color as usize])
}

fn rules_class(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "sternhalma._values", "Rules")
}

/// A `Rules`, its text, or `None` for the standard rules.
pub fn rules(value: Option<Arg>) -> PyResult<Rules> {
    let Some(value) = value else { return Ok(Rules::STANDARD) };
    if !value.is_instance_of::<PyString>() && !value.is_instance(rules_class(value.py())?)? {
        return Err(SetupError::new_err(format!(
            "rules must be a Rules or text such as 'anti_block,target_lock', not {}",
            brief(value)
        )));
    }
    value.str()?.to_string_lossy().parse().map_err(Raise::raise)
}

pub fn rules_to_python(py: Python<'_>, rules: Rules) -> PyResult<Bound<'_, PyAny>> {
    static PARSED: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
    let parsed = PARSED.get_or_init(py, || PyDict::new(py).unbind()).bind(py);
    let text = rules.to_string();
    if let Some(known) = parsed.get_item(&text)? {
        return Ok(known);
    }
    let value = rules_class(py)?.call_method1("parse", (&text,))?;
    parsed.set_item(text, &value)?;
    Ok(value)
}
