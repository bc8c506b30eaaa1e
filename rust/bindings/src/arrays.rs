//! NumPy arrays in and out.

use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods, PyReadwriteArrayDyn};
use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::errors::SetupError;

/// A flat NumPy array that Rust made.
pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// A NumPy array of any shape.
pub type Shaped<'py, T> = Bound<'py, PyArrayDyn<T>>;

/// `items` as rows that each have the shape `row`.
pub fn rows<'py, T: Element>(
    py: Python<'py>,
    items: Vec<T>,
    row: &[usize],
) -> PyResult<Shaped<'py, T>> {
    let count = items.len() / row.iter().product::<usize>();
    PyArray1::from_vec(py, items).reshape([&[count], row].concat())
}

/// The array of an `out=` argument, or a new one, once `fill` has written every item.
pub fn filled<'py, T: Element>(
    py: Python<'py>,
    out: Option<&Bound<'py, PyAny>>,
    shape: &[usize],
    fill: impl FnOnce(&mut [T]) -> PyResult<()>,
) -> PyResult<Shaped<'py, T>> {
    let array = match out {
        Some(out) => checked(out, shape)?,
        // Unlike `PyArray::zeros`, this raises `MemoryError` for a size that does not fit.
        None => {
            py.import("numpy")?.call_method1("empty", (shape, T::get_dtype(py)))?.cast_into()?
        }
    };
    let mut items: PyReadwriteArrayDyn<T> =
        array.try_readwrite().map_err(|_| SetupError::new_err("out is read-only, or in use"))?;
    fill(items.as_slice_mut()?)?;
    drop(items);
    Ok(array)
}

fn checked<'py, T: Element>(out: &Bound<'py, PyAny>, shape: &[usize]) -> PyResult<Shaped<'py, T>> {
    let Ok(array) = out.cast::<PyUntypedArray>() else {
        let kind = out.get_type().name()?;
        return Err(SetupError::new_err(format!("out must be a NumPy array, not {kind}")));
    };
    match out.cast::<PyArrayDyn<T>>() {
        Ok(typed) if array.shape() == shape && array.is_c_contiguous() => Ok(typed.clone()),
        Ok(_) if array.shape() == shape => Err(SetupError::new_err("out must be C-contiguous")),
        _ => Err(SetupError::new_err(format!(
            "out must be {} of shape {}, not {} of shape {}",
            T::get_dtype(out.py()),
            PyTuple::new(out.py(), shape)?,
            array.dtype(),
            out.getattr("shape")?
        ))),
    }
}
