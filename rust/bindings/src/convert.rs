//! Holes, colours and rules, as arguments and as results.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict, PyIterator, PyString, PyTuple, PyType};
use sternhalma_core::{Color, Hole, HoleSet, Rules};

use crate::errors::{NotationError, Raise, SetupError, brief};
use crate::settings::integer;

/// Implements `FromPyObject` with the body of a closure. Its errors are the library's own.
macro_rules! from_python {
    ($type:ty, |$value:ident| $body:expr) => {
        impl FromPyObject<'_, '_> for $type {
            type Error = PyErr;

            #[inline]
            fn extract($value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
                let $value = &*$value;
                $body
            }
        }
    };
}
pub(crate) use from_python;

/// A hole, given by its name or its number.
pub struct PyHole(pub Hole);

from_python!(PyHole, |value| {
    if let Ok(name) = value.cast::<PyString>() {
        return name.to_string_lossy().parse().map(PyHole).map_err(Raise::raise);
    }
    integer(value).and_then(Hole::new).map(PyHole).ok_or_else(|| {
        NotationError::new_err(format!(
            "{} is not a hole: give a number from 0 to 120, or a name such as e5",
            brief(value)
        ))
    })
});

/// The items of a collection of holes. Text, bytes and dicts iterate too, but not over holes.
pub fn hole_items<'py>(value: &Bound<'py, PyAny>) -> Option<Bound<'py, PyIterator>> {
    let is_excluded = value.is_instance_of::<PyString>()
        || value.is_instance_of::<PyBytes>()
        || value.is_instance_of::<PyDict>();
    value.try_iter().ok().filter(|_| !is_excluded)
}

/// Reads at most one hole more than `limit`, so that an endless iterator is refused too.
pub fn read_holes(items: Bound<'_, PyIterator>, limit: usize) -> PyResult<Vec<Hole>> {
    items.take(limit + 1).map(|item| Ok(item?.extract::<PyHole>()?.0)).collect()
}

pub fn hole_tuple<'py>(py: Python<'py>, holes: &[Hole]) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(py, holes.iter().map(|hole| hole.number()))
}

/// A set that reaches Python as a sorted tuple of hole numbers.
pub struct PyHoleSet(pub HoleSet);

impl<'py> IntoPyObject<'py> for PyHoleSet {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        hole_tuple(py, &Vec::from_iter(self.0.sorted()))
    }
}

/// A member of the enum `Color`. An argument may also be its name.
pub struct PyColor(pub Color);

fn color_class(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "sternhalma._values", "Color")
}

from_python!(PyColor, |value| {
    let named =
        |name: &Bound<PyAny>| Color::from_name(name.cast::<PyString>().ok()?.to_str().ok()?);
    let color = match named(value) {
        // The enum reads other spellings, and raises the error for an unknown name.
        None => named(&color_class(value.py())?.call1((value,))?),
        color => color,
    };
    let refuse = || SetupError::new_err(format!("{} is not a colour", brief(value)));
    color.map(PyColor).ok_or_else(refuse)
});

impl<'py> IntoPyObject<'py> for PyColor {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        static MEMBERS: PyOnceLock<Vec<Py<PyAny>>> = PyOnceLock::new();
        let members = MEMBERS.get_or_try_init(py, || {
            let members = color_class(py)?.try_iter()?;
            members.map(|member| Ok(member?.unbind())).collect::<PyResult<_>>()
        })?;
        Ok(members[self.0 as usize].bind(py).clone())
    }
}

pub fn color_tuple(
    py: Python<'_>,
    colors: impl Iterator<Item = Color>,
) -> PyResult<Bound<'_, PyTuple>> {
    PyTuple::new(py, Vec::from_iter(colors.map(PyColor)))
}

/// An instance of the class `Rules`. An argument may also be its text.
pub struct PyRules(pub Rules);

impl PyRules {
    pub fn or_standard(rules: Option<PyRules>) -> Rules {
        rules.map_or(Rules::STANDARD, |rules| rules.0)
    }
}

fn rules_class(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    CLASS.import(py, "sternhalma._values", "Rules")
}

from_python!(PyRules, |value| {
    if !value.is_instance_of::<PyString>() && !value.is_instance(rules_class(value.py())?)? {
        return Err(SetupError::new_err(format!(
            "rules must be a Rules or text such as 'anti_block,target_lock', not {}",
            brief(value)
        )));
    }
    value.str()?.to_string_lossy().parse().map(PyRules).map_err(Raise::raise)
});

impl<'py> IntoPyObject<'py> for PyRules {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        static PARSED: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
        let parsed = PARSED.get_or_init(py, || PyDict::new(py).unbind()).bind(py);
        let text = self.0.to_string();
        if let Some(known) = parsed.get_item(&text)? {
            return Ok(known);
        }
        let value = rules_class(py)?.call_method1("parse", (&text,))?;
        parsed.set_item(text, &value)?;
        Ok(value)
    }
}
